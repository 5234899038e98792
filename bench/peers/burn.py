"""Burns regions.geojson back into pixels with GDAL, and holds that against the label map and GDAL's own tracing."""
import json
import os
import sys
import time

os.environ.setdefault("PROJ_DATA", os.path.join(sys.prefix, "share", "proj"))
from osgeo import gdal

gdal.UseExceptions()
request = json.loads(sys.argv[1])
labels = gdal.Open(request["labels"])
polygons = gdal.OpenEx(request["polygons"], gdal.OF_VECTOR)
layer = polygons.GetLayer()

burnt = gdal.GetDriverByName("MEM").Create("", labels.RasterXSize, labels.RasterYSize, 1, gdal.GDT_UInt32)
burnt.SetGeoTransform(labels.GetGeoTransform())
system = labels.GetSpatialRef()
if system:
    burnt.SetSpatialRef(system)
gdal.RasterizeLayer(burnt, [1], layer, options=["ATTRIBUTE=label"])

traced = gdal.GetDriverByName("MEM").CreateVector("")
started = time.process_time()
gdal.Polygonize(labels.GetRasterBand(1), None, traced.CreateLayer("regions"), -1)
seconds = time.process_time() - started

print(json.dumps({
    "wrongPixels": int((burnt.ReadAsArray() != labels.ReadAsArray()).sum()),
    "invalidPolygons": sum(not feature.GetGeometryRef().IsValid() for feature in layer),
    "sameSystem": bool(system.IsSame(layer.GetSpatialRef())) if system else None,
    "seconds": seconds,
}))
