"""As much of Hugging Face's HTTP interface as `publish` and `pull` use, on loopback, for one repository."""

import base64
import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

REPOSITORY = "owner/bench"


def blob_id(data):
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {"0" * 40: {".gitattributes": b""}}
        self.created = None

    def at(self, revision):
        commit = list(self.commits)[-1] if revision == "main" else revision
        return commit, self.commits[commit]

    def commit(self, lines):
        files = dict(self.at("main")[1])
        for line in map(json.loads, lines):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        commit = blob_id(str(len(self.commits)).encode())
        self.commits[commit] = files
        return {"commitOid": commit, "commitUrl": f"{self.url}/datasets/{REPOSITORY}/commit/{commit}"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/api/repos/create":
            self.server.created = json.loads(body)
            self.answer({"url": f"{self.server.url}/datasets/{REPOSITORY}"})
        elif "/preupload/" in self.path:
            files = json.loads(body)["files"]
            self.answer(
                {
                    "files": [
                        {"path": one["path"], "uploadMode": "regular", "shouldIgnore": False} for one in files
                    ]
                }
            )
        else:
            self.answer(self.server.commit(body.splitlines()) if "/commit/" in self.path else {})

    def do_GET(self):
        try:
            _, route = unquote(urlsplit(self.path).path).split(f"/datasets/{REPOSITORY}/")
            verb, revision, *path = route.split("/")
            commit, files = self.server.at(revision)
            if verb == "resolve":
                data = files["/".join(path)]
                return self.send(200, data, {"X-Repo-Commit": commit, "ETag": f'"{blob_id(data)}"'})
        except (KeyError, ValueError):
            return self.send(404, b'{"error": "Not found"}', {})
        if verb == "tree":
            return self.answer(
                [
                    {"type": "file", "path": name, "size": len(data), "oid": blob_id(data)}
                    for name, data in files.items()
                ]
            )
        return self.answer(
            {"id": REPOSITORY, "sha": commit, "siblings": [{"rfilename": name} for name in files]}
        )

    def do_HEAD(self):
        self.do_GET()

    def answer(self, value):
        self.send(200, json.dumps(value).encode(), {"Content-Type": "application/json"})

    def send(self, status, data, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *_):
        pass
