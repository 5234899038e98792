"""Saves a cube as TIFF in the layout asked for, or times reading one, with tifffile."""
import json
import sys
import time

import numpy
import tifffile

request = json.loads(sys.argv[1])

if 'options' in request:
    cube = numpy.fromfile(request['samples'], '<u2').reshape(request['shape'])
    options = request['options']
    data = cube if options.get('planarconfig') == 'contig' else cube.transpose(2, 0, 1)
    tifffile.imwrite(request['path'], data, photometric='minisblack', **options)
    print('null')
else:
    times = []
    for _ in range(request['repeats']):
        wall, cpu = time.perf_counter(), time.process_time()
        tifffile.imread(request['path'])
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    print(json.dumps({'ms': 1000 * min(t[0] for t in times), 'cpuMs': 1000 * min(t[1] for t in times)}))
