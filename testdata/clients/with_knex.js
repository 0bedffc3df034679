// Migrates up and down with knex, and builds queries in between.
import assert from 'node:assert/strict'
import knex from 'knex'

const migrations = {
  create: {
    up: db => db.schema.createTable('plant', t => {
      t.increments()
      t.string('name', 20).unique()
      t.enu('light', ['sun', 'shade'])
      t.timestamps(true, true)
    }),
    down: db => db.schema.dropTable('plant'),
  },
  widen: {
    up: db => db.schema.alterTable('plant', t => { t.string('name', 50).notNullable().alter(); t.integer('stock').defaultTo(0).index() }),
    down: db => db.schema.alterTable('plant', t => t.dropColumn('stock')),
  },
}
const migrationSource = { getMigrations: async () => Object.keys(migrations), getMigrationName: name => name, getMigration: async name => migrations[name] }
const db = knex({ client: 'pg', connection: process.env.DATABASE_URL, migrations: { migrationSource } })
assert.deepEqual(await db.migrate.latest(), [1, ['create', 'widen']])
assert.equal((await db('plant').columnInfo()).name.maxLength, 50)
await db('plant').insert([{ name: 'fern', light: 'shade' }, { name: 'sage', light: 'sun' }])
await db('plant').insert({ name: 'fern', stock: 4 }).onConflict('name').merge(['stock'])
await assert.rejects(db.transaction(async tx => { await tx('plant').del(); await tx('plant').insert({ name: 'moss', light: 'dark' }) }), { code: '23514' })
assert.deepEqual(await db('plant').select('name', 'stock').whereILike('name', 'F%').limit(5), [{ name: 'fern', stock: 4 }])
await db.migrate.rollback()
assert.equal(await db.schema.hasTable('plant'), false)
await db.destroy()
