"""What a user would write in place of `segline run`: a process a core that reads, segments with OpenCV and writes three files."""
import json
import sys
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np

request = json.loads(sys.argv[1])
cv2.setNumThreads(1)
segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(0.8, 300, 50)


def process(path):
    image = cv2.imread(str(path))
    labels = segmenter.processImage(image)
    folder = Path(request["out"], path.name)
    folder.mkdir()
    cv2.imwrite(str(folder / "labels.png"), (labels + 1).astype(np.uint16))

    flat = labels.ravel()
    areas = np.bincount(flat)
    means = np.stack([np.bincount(flat, band.ravel()) for band in cv2.split(image)], axis=1) / areas[:, None]
    regions = [{"label": label + 1, "area": area, "mean": mean} for label, (area, mean) in enumerate(zip(areas.tolist(), means.tolist()))]

    contour = np.zeros(labels.shape, bool)
    contour[1:] = labels[1:] != labels[:-1]
    contour[:, 1:] |= labels[:, 1:] != labels[:, :-1]
    image[contour] = (0, 255, 255)
    cv2.imwrite(str(folder / "preview.jpg"), image)
    (folder / "result.json").write_text(json.dumps({"input": str(path), "regionCount": len(regions), "regions": regions}))


if __name__ == "__main__":
    with Pool(request["processes"]) as pool:
        print(len(pool.map(process, sorted(Path(request["folder"]).glob("*/*")), chunksize=2)))
