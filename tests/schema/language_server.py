"""A minimal client of yaml-language-server, the checker behind most editors' YAML support."""

import json
import subprocess


class LanguageServer:
    def __init__(self, program):
        self.process = subprocess.Popen(
            [program, "--stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.ask("initialize", {"processId": None, "rootUri": None, "capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def close(self):
        self.process.kill()
        self.process.communicate()

    def problems(self, path, text):
        """Opens `text` as the file `path`, and returns the messages about it."""
        uri = path.as_uri()
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        while True:
            message = self.receive()
            is_report = message.get("method") == "textDocument/publishDiagnostics"
            if is_report and message["params"]["uri"] == uri:
                return [problem["message"] for problem in message["params"]["diagnostics"]]

    def at(self, method, path, line, character):
        position = {"line": line, "character": character}
        params = {"textDocument": {"uri": path.as_uri()}, "position": position}
        return self.ask(f"textDocument/{method}", params)

    def ask(self, method, params):
        self.send({"id": "ours", "method": method, "params": params})
        while (message := self.receive()).get("id") != "ours":
            pass
        return message["result"]

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        self.process.stdout.readline()
        message = json.loads(self.process.stdout.read(length))
        if message.get("method") == "workspace/configuration":
            # Its catalogues of schemas are online.
            settings = {"yaml": {"schemaStore": {"enable": False}, "validate": True}}
            items = message["params"]["items"]
            result = [settings.get(item["section"], {}) for item in items]
            self.send({"id": message["id"], "result": result})
        return message
