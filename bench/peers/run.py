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
    image = np.load(path) if path.suffix == ".npy" else cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)
    if image.dtype != np.uint8:
        image = image * np.float32(255 / image.max())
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
    is_cube = image.ndim == 3 and image.shape[2] > 3
    picture = image[..., np.linspace(0, image.shape[2] - 1, 3, dtype=int)].astype(np.uint8) if is_cube else image
    picture[contour] = 255
    cv2.imwrite(str(folder / "preview.jpg"), picture)
    (folder / "result.json").write_text(json.dumps({"input": str(path), "regionCount": len(regions), "regions": regions}))


if __name__ == "__main__":
    with Pool(request["processes"]) as pool:
        print(len(pool.map(process, sorted(Path(request["folder"]).glob("*/*")), chunksize=2)))
