"""Opens a page, reads it and saves a screenshot.

Run `tabwire serve` and `pip install websockets`, then: python client.py URL [BROWSER]
"""

import base64
import json
import os
import sys
from pathlib import Path
from typing import Any

from websockets.sync.client import connect

url = sys.argv[1]
browser = sys.argv[2] if len(sys.argv) > 2 else "auto"
task = f"python-{os.getpid()}"

with connect(os.environ.get("TABWIRE_WS", "ws://127.0.0.1:10049/ws"), max_size=None, proxy=None) as socket:

    def call(method: str, **params: object) -> dict[str, Any]:
        socket.send(json.dumps({"id": task, "method": method, "params": params}))
        reply = json.loads(socket.recv())
        if not reply["ok"]:
            sys.exit(f"{reply['data']['errorCode']}: {reply['msg']}")
        return reply["data"]

    call("start", browser=browser, headless=True, isolated=True)
    try:
        call("navigate", url=url)
        print(call("get_title")["title"])
        print(call("get_browser_state")["text"])
        picture = call("screenshot", format="png", inline=True)
        Path("page.png").write_bytes(base64.b64decode(picture["base64"]))
    finally:
        call("close")
