"""Times a peer on an image that is already in memory, or gives scikit-learn's Ward merges for it."""
import json
import os
import sys
import time

import numpy as np

request = json.loads(sys.argv[1])
image = np.fromfile(request["path"], dtype=request["type"]).reshape(request["height"], request["width"], request["bands"])


def scaled():
    return image.astype(np.float32) * np.float32(255 / request["fullScale"])


def opencv():
    import cv2

    cv2.setNumThreads(1)
    samples = image if image.dtype == np.uint8 else scaled()
    segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(0.8, 300, 50)
    return lambda: segmenter.processImage(samples)


def vigra():
    import vigra
    from vigra import graphs

    samples = vigra.taggedView(scaled(), "xyc")

    def ward():
        graph = graphs.gridGraph(samples.shape[:2])
        merged = graphs.mergeGraph(graph)
        ones = lambda kind: graphs.graphMap(graph, kind, dtype=np.float32) + 1
        cost = graphs.minEdgeWeightNodeDist(
            merged, edgeWeights=ones("edge"), edgeLengths=ones("edge"), nodeFeatures=samples.copy(), nodeSizes=ones("node"),
            beta=1, metric="squaredNorm", wardness=1, gamma=1e37,
        )
        graphs.hierarchicalClustering(cost, nodeNumStopCond=1, buildMergeTreeEncoding=False).cluster()

    return ward


def least_milliseconds(work):
    times = []
    for _ in range(request["repeats"]):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
        if sum(times) > 2:
            break
    return 1000 * min(times)


def sklearn_merges():
    from sklearn.cluster import ward_tree
    from sklearn.feature_extraction.image import grid_to_graph

    height, width, bands = image.shape
    children = ward_tree(image.reshape(-1, bands), connectivity=grid_to_graph(height, width))[0]
    return np.sort(children, axis=1).ravel().tolist()


# VIGRA prints a line at every merge.
answer = os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
peer = request["peer"]
json.dump(sklearn_merges() if peer == "sklearn" else least_milliseconds({"opencv": opencv, "vigra": vigra}[peer]()), answer)
answer.close()
