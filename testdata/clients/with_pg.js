// A chat room on node-postgres: named statements, JSON, errors and notifications.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import pg from 'pg'

const pool = new pg.Pool()
await pool.query('CREATE TABLE post (id serial PRIMARY KEY, at timestamptz NOT NULL, body jsonb, seen int[], image bytea)')
const post = { at: new Date(1700000000123), body: { text: 'héllo' }, seen: [1, 2], image: Buffer.from([0, 255]) }
for (const id of [1, 2]) {
  const { rows } = await pool.query({ name: 'add', text: 'INSERT INTO post VALUES (DEFAULT, $1, $2, $3, $4) RETURNING *', values: Object.values(post) })
  assert.deepEqual(rows, [{ id, ...post }])
}
await assert.rejects(pool.query('INSERT INTO post DEFAULT VALUES'), { code: '23502', column: 'at', table: 'post' })
const listener = await pool.connect()
await listener.query('LISTEN room')
const heard = once(listener, 'notification')
await pool.query("SELECT pg_notify('room', body->>'text') FROM post WHERE id = $1", [1])
assert.equal((await heard)[0].payload, 'héllo')
listener.release()
await pool.end()
