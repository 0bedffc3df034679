"""A job queue on asyncpg: a pool, type introspection, COPY, cursors and a statement that outlives a migration."""
import asyncio, datetime, os

import asyncpg


async def main():
    async with asyncpg.create_pool(os.environ["DATABASE_URL"], min_size=2, max_size=2) as pool:
        await pool.execute("CREATE TYPE state AS ENUM ('new', 'done'); CREATE TABLE job (id int PRIMARY KEY, state state, past state[], wait interval)")
        wait = datetime.timedelta(days=1, seconds=5)
        await pool.copy_records_to_table("job", records=[(n, "new", ["new"], wait) for n in range(20)])
        await pool.executemany("UPDATE job SET state = $2, past = $3 WHERE id = $1", [(1, "done", ["new", "done"])])
        async with pool.acquire() as db:
            one = "SELECT * FROM job WHERE id = ANY($1)"
            assert tuple(await db.fetchrow(one, [1])) == (1, "done", ["new", "done"], wait)
            await db.execute("ALTER TABLE job ADD tries int DEFAULT 3")
            assert (await db.fetchrow(one, [1]))["tries"] == 3
            heard = asyncio.Queue()
            await db.add_listener("jobs", lambda *args: heard.put_nowait(args[-1]))
            await pool.execute("NOTIFY jobs, 'wake'")
            assert await heard.get() == "wake"
            async with db.transaction():
                take = "SELECT id FROM job ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED"
                assert (await db.fetchval(take, 1), await pool.fetchval(take, 1)) == (0, 1)
                assert len([row async for row in db.cursor("TABLE job", prefetch=3)]) == 20


asyncio.run(main())
