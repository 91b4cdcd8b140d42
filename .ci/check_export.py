"""Checks exports of the shop with DuckDB.

generate FOLDER COUNT   writes COUNT items as DynamoDB's export to S3 would
check FOLDER            compares FOLDER/converted with its source FOLDER/s3, and FOLDER/scanned with itself
serve PORT COUNT        answers Scan on 127.0.0.1 with COUNT items, to time an export without an engine
"""

import gzip
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

FILES = 4
PAGE = 2000


def item(number):
    """An order or one of its items, in turn. Odd amounts above 2^53 would not survive a float."""
    oid = f"o{number // 2}"
    if number % 2:
        keys = {"PK": f"ORDER#{oid}", "SK": "ITEM#tea", "Type": "OrderItem", "oid": oid, "sku": "tea"}
        numbers = {"qty": number % 9, "unit_cents": number}
    else:
        keys = {"PK": "USER#7", "SK": f"ORDER#2026-04-19#{oid}", "Type": "Order", "id": "7", "oid": oid}
        keys |= {"date": "2026-04-19", "status": "paid"}
        numbers = {"cents": 2**53 + 1 + number}
    return {name: {"S": text} for name, text in keys.items()} | {name: {"N": str(n)} for name, n in numbers.items()}


def generate(folder, count):
    (folder / "data").mkdir(parents=True)
    shares = [range(first, count, FILES - 1) for first in range(FILES - 1)] + [range(0)]
    with open(folder / "manifest-files.json", "w") as manifest:
        for name, numbers in enumerate(shares):
            with gzip.open(folder / f"data/{name}.json.gz", "wt") as data:
                data.writelines(json.dumps({"Item": item(number)}) + "\n" for number in numbers)
            print(json.dumps({"itemCount": len(numbers), "dataFileS3Key": f"data/{name}.json.gz"}), file=manifest)


def serve(port, count):
    class Scan(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            done = int(request.get("ExclusiveStartKey", {"PK": {"S": "0"}})["PK"]["S"])
            left = range(request["Segment"], count, request["TotalSegments"])[done:]
            reply = {"Items": [item(number) for number in left[:PAGE]]}
            if len(left) > PAGE:
                reply["LastEvaluatedKey"] = {"PK": {"S": str(done + PAGE)}, "SK": {"S": "-"}}
            self.send_response(200)
            self.send_header("Content-Type", "application/x-amz-json-1.0")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    HTTPServer(("127.0.0.1", port), Scan).serve_forever()


def check(folder):
    import duckdb

    def same(subject, left, right):
        left, right = (duckdb.sql(query.replace("FOLDER", str(folder))).fetchall() for query in (left, right))
        if left != right or not left or not left[0][0]:
            sys.exit(f"{subject}: {left} is not {right}")
        print(f"DuckDB agrees on {subject}: {left}")

    for entity, field in [("Order", "cents"), ("OrderItem", "qty"), ("OrderItem", "unit_cents")]:
        same(
            f"the count of {entity} and the sum of {field}",
            f"SELECT count(*), sum({field}) FROM 'FOLDER/converted/{entity}.jsonl'",
            f"""SELECT count(*), sum((Item->>'$.{field}.N')::HUGEINT)
                FROM read_ndjson('FOLDER/s3/data/*.json.gz', columns = {{Item: 'JSON'}})
                WHERE (Item->>'$.Type.S') = '{entity}'""",
        )
    same(
        "the scanned orders and their items",
        "SELECT count(*), sum(cents) FROM 'FOLDER/scanned/Order.jsonl'",
        "SELECT count(DISTINCT oid), sum(qty * unit_cents) FROM 'FOLDER/scanned/OrderItem.jsonl'",
    )
    for entity in json.loads((folder / "scanned/manifest.json").read_text())["entities"]:
        same(f"the manifest's count of {entity['entity']}", f"SELECT count(*) FROM 'FOLDER/scanned/{entity['file']}'", f"SELECT {entity['items']}")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["generate", folder, count]:
            generate(Path(folder), int(count))
        case ["serve", port, count]:
            serve(int(port), int(count))
        case ["check", folder]:
            check(Path(folder))
        case _:
            sys.exit(__doc__)
