"""An HTTP client of the explorer that validates every response against the published OpenAPI document."""

import re
from contextlib import closing, contextmanager

import httpx
from jsonschema import Draft202012Validator, FormatChecker

from support.browser import run_explorer


class ApiClient(httpx.Client):
    """A client of the routes under /api.

    Attributes:
        document: The server's OpenAPI document.
        successful_paths: The templates of the paths that have responded with the status 200.
    """

    def __init__(self, url):
        """Connect to the explorer at `url`."""
        super().__init__(base_url=f"{url.partition('#')[0]}api/", trust_env=False, timeout=120)
        self.document = self.get(self.base_url.join("/openapi.json")).json()
        self.successful_paths = set()
        self.event_hooks["response"].append(self._validate_response)

    def _validate_response(self, response):
        for path, operations in self.document["paths"].items():
            operation = operations.get(response.request.method.lower())
            if operation and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), response.url.path):
                self._validate_content(response, operation["responses"][str(response.status_code)]["content"])
                if response.is_success:
                    self.successful_paths.add(path)

    def _validate_content(self, response, content):
        response.read()
        # The description of the status 400 documents this response, which has no schema.
        if response.text == "Invalid host header":
            return
        media_type = response.headers["Content-Type"].partition(";")[0]
        schema = content[media_type]["schema"] | {"components": self.document["components"]}
        body = response.json() if media_type == "application/json" else response.text
        Draft202012Validator(schema, format_checker=FormatChecker(["date"])).validate(body)


@contextmanager
def open_client(workspace):
    """Run `semlbd explore` on `workspace`, and yield an ApiClient of it."""
    with run_explorer(workspace) as url, closing(ApiClient(url)) as client:
        yield client


def upload_file(client, name, content):
    """Upload `content` as the file `name`, and return the id of its batch."""
    batch = client.post("uploads", json={"files": [{"name": name, "size": len(content)}]}).json()["batch"]
    client.put(f"uploads/{batch}/0", content=content).raise_for_status()
    return batch


def get_job(client):
    """Return the state of the latest import."""
    return client.get("import").json()["job"]
