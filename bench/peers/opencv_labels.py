"""Writes OpenCV's graph segmentation of each picture to a folder, as raw 32-bit labels."""
import json
import sys

import cv2

request = json.loads(sys.argv[1])
cv2.setNumThreads(1)
segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(*request["setting"])
counts = []
for index, path in enumerate(request["paths"]):
    labels = segmenter.processImage(cv2.imread(path, cv2.IMREAD_UNCHANGED)) + 1
    labels.tofile(f"{request['folder']}/{index}")
    counts.append(int(labels.max()))
print(json.dumps(counts))
