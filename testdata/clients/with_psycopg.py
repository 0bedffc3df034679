"""An order book on psycopg 3: binary values, COPY, pipelines, named cursors and notifications."""
import datetime, decimal, os, uuid

import psycopg
from psycopg.types.json import Jsonb

url = os.environ["DATABASE_URL"]
with psycopg.connect(url) as db, psycopg.connect(url, autocommit=True) as listener:
    db.execute("CREATE TABLE orders (id int PRIMARY KEY, total numeric(8,2), at timestamptz, ref uuid, tags text[], extra jsonb)")
    row = (1, decimal.Decimal("9.50"), datetime.datetime(2024, 2, 29, tzinfo=datetime.timezone.utc), uuid.uuid4(), ["a", None])
    db.execute("INSERT INTO orders VALUES (%s, %s, %s, %s, %s, %s)", (*row, Jsonb({"gift": True})))
    for binary in (False, True):
        assert db.execute("SELECT * FROM orders", binary=binary).fetchone() == (*row, {"gift": True})
    with db.cursor().copy("COPY orders (id) FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int4"])
        for n in range(2, 100):
            copy.write_row((n,))
    for format in ("text", "binary"):
        with db.cursor().copy(f"COPY (SELECT id, tags FROM orders WHERE id <= 3 ORDER BY id) TO STDOUT (FORMAT {format})") as copy:
            copy.set_types(["int4", "text[]"])
            assert list(copy.rows()) == [(1, ["a", None]), (2, None), (3, None)]
    db.commit()
    try:
        with db.pipeline():
            db.cursor().executemany("INSERT INTO orders (id) VALUES (%s)", [(100,), (1,), (101,)])
        raise SystemExit("a duplicate was accepted")
    except psycopg.errors.UniqueViolation as e:
        assert e.diag.constraint_name == "orders_pkey"
        db.rollback()
    with db.cursor("walk") as cursor:
        cursor.itersize = 7
        assert [n for n, in cursor.execute("SELECT id FROM orders WHERE id > %s ORDER BY id", (0,))] == list(range(1, 100))
    listener.execute("LISTEN shipped")
    db.execute("SELECT pg_notify(%s, %s)", ("shipped", "1"))
    db.commit()
    notifications = listener.notifies()
    assert next(notifications).payload == "1"
    notifications.close()
