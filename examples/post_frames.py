"""Grabs frames with OpenCV, posts each to a segline feed, and prints its verdict.

python post_frames.py 0 http://127.0.0.1:8080     # a camera's number, a video file or a stream's URL
"""

import http.client
import json
import os
import sys
import time
import urllib.parse
import uuid

import cv2


def post(feed, picture, parameters):
    """Gives the feed's answer. The key makes a repeated post the same frame, so nothing is counted twice."""
    headers = {"Idempotency-Key": str(uuid.uuid4())}
    if token := os.environ.get("SEGLINE_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    for _ in range(3):
        try:
            feed.request("POST", "/images?" + urllib.parse.urlencode(parameters), picture, headers)
            response = feed.getresponse()
            answer = json.load(response)
            if response.status != 503:
                break
        except (OSError, http.client.HTTPException) as error:
            feed.close()
            answer = {"error": {"message": f"The feed does not answer: {error}"}}
        time.sleep(0.2)
    return answer


def main(source, url="http://127.0.0.1:8080"):
    camera = cv2.VideoCapture(int(source) if source.isdigit() else source)
    if not camera.isOpened():
        sys.exit(f"OpenCV cannot open {source}.")
    feed = http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=35)
    number = 0
    while (frame := camera.read()[1]) is not None:
        number += 1
        name = f"shot-{number:06}.jpg"
        # Use the format and quality of the pictures that the model was taught on. ".pnm" gives raw pixels.
        picture = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
        answer = post(feed, picture, {"name": name, "lane": 1})
        if "error" in answer:
            print(answer["error"]["message"], file=sys.stderr)
        # What has no verdict must not pass.
        print(name, answer.get("verdict", "reject"), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
