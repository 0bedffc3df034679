// A score board on postgres.js: pipelined statements, savepoints, cursors and notifications.
import assert from 'node:assert/strict'
import postgres from 'postgres'

const sql = postgres(process.env.DATABASE_URL)
await sql`CREATE TABLE score (player text PRIMARY KEY, points int, badges text[])`
await sql`INSERT INTO score ${sql([{ player: 'al', points: 1 }, { player: 'bo', points: 2 }])}`
await sql.begin(tx => [tx`UPDATE score SET points = points + ${10}`, tx`UPDATE score SET badges = ${['first']} WHERE player IN ${tx(['bo'])}`])
await sql.begin(tx => assert.rejects(tx.savepoint(inner => inner`INSERT INTO score VALUES (${'al'})`), { code: '23505' }))
const pages = []
for await (const rows of sql`SELECT * FROM score ORDER BY player`.cursor(1)) pages.push(...rows)
assert.deepEqual(pages, [{ player: 'al', points: 11, badges: null }, { player: 'bo', points: 12, badges: ['first'] }])
assert.equal(await new Promise(heard => sql.listen('scores', heard, () => sql.notify('scores', 'bo'))), 'bo')
await sql.end()
