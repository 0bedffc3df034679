// Syncs and alters models with Sequelize, migrates with its query interface, and queries.
import assert from 'node:assert/strict'
import { DataTypes, Deferrable, Op, Sequelize, Transaction } from 'sequelize'

const db = new Sequelize(process.env.DATABASE_URL, { logging: false })
const Team = db.define('team', { name: { type: DataTypes.STRING(30), unique: true, allowNull: false }, motto: { type: DataTypes.TEXT, comment: 'As shown' } }, { paranoid: true })
const player = {
  id: { type: DataTypes.UUID, defaultValue: DataTypes.UUIDV4, primaryKey: true },
  name: DataTypes.TEXT,
  role: { type: DataTypes.ENUM('keeper', 'striker'), defaultValue: 'striker' },
  goals: { type: DataTypes.INTEGER, defaultValue: 0 },
  skills: DataTypes.ARRAY(DataTypes.STRING),
  profile: DataTypes.JSONB,
  contract: DataTypes.RANGE(DataTypes.DATEONLY),
  photo: DataTypes.BLOB,
}
const options = { version: true, indexes: [{ fields: ['profile'], using: 'gin', operator: 'jsonb_path_ops' }, { unique: true, fields: ['name'] }] }
db.define('player', player, options)
await db.sync({ force: true })
const Player = db.define('player', { ...player, role: DataTypes.ENUM('keeper', 'back', 'striker'), wage: DataTypes.DECIMAL(8, 2) }, options)
const Cup = db.define('cup', { year: DataTypes.SMALLINT }, { schema: 'history' })
Team.hasMany(Player, { onDelete: 'CASCADE' })
Player.belongsTo(Team)
Team.belongsToMany(Cup, { through: 'wins' })
await db.createSchema('history')
await db.sync({ alter: true })

const migrate = db.getQueryInterface()
await migrate.createTable('games', { id: { type: DataTypes.BIGINT, autoIncrement: true, primaryKey: true }, home: DataTypes.INTEGER })
await migrate.addColumn('games', 'score', { type: DataTypes.STRING, defaultValue: '0-0' })
await migrate.changeColumn('games', 'score', { type: DataTypes.STRING(9), allowNull: false })
await migrate.renameColumn('games', 'score', 'result')
await migrate.addConstraint('games', { type: 'foreign key', fields: ['home'], references: { table: 'teams', field: 'id' }, deferrable: Deferrable.INITIALLY_DEFERRED })
await migrate.addIndex('games', ['result'], { where: { home: { [Op.gt]: 0 } }, concurrently: true })
assert.equal((await migrate.describeTable('games')).result.type, 'CHARACTER VARYING(9)')
assert.equal((await migrate.describeTable('teams')).motto.comment, 'As shown')
assert.deepEqual((await migrate.describeTable('players')).role.special.sort(), ['back', 'keeper', 'striker'])
assert.deepEqual((await migrate.showIndex('games')).map(index => index.name), ['games_pkey', 'games_result'])
assert.deepEqual((await migrate.getForeignKeyReferencesForTable('games')).map(key => key.referencedTableName), ['teams'])
await migrate.removeConstraint('games', 'games_home_teams_fk')
await migrate.renameTable('games', 'matches')
assert.deepEqual((await migrate.showAllTables()).sort(), ['matches', 'players', 'teams', 'wins'])

const reds = await Team.create({
  name: 'Reds',
  players: [{ name: 'Ann', skills: ['left'], profile: { town: 'Hull' }, contract: ['2024-01-01', '2025-01-01'], photo: Buffer.of(0, 255) }, { name: 'Bo', role: 'back' }],
}, { include: Player })
await reds.createCup({ year: 2024 })
assert.deepEqual((await Team.findOrCreate({ where: { name: 'Blues' } })).map(Boolean), [true, true])
await assert.rejects(Team.create({ name: 'Reds' }), error => error.fields.name === 'Reds')
await Player.bulkCreate([{ name: 'Bo', goals: 2 }, { name: 'Cy' }], { updateOnDuplicate: ['goals'], conflictAttributes: ['name'] })
await Team.upsert({ name: 'Blues' })
await Player.increment('goals', { where: { teamId: reds.id } })
assert.equal(await Player.sum('goals'), 4)
const ann = await Player.findOne({ where: { 'profile.town': 'Hull', skills: { [Op.contains]: ['left'] }, contract: { [Op.overlap]: ['2024-06-01', null] } } })
assert.deepEqual(ann.photo, Buffer.of(0, 255))
const page = await Team.findAndCountAll({ include: [{ model: Player, where: { name: { [Op.iLike]: 'a%' } } }, Cup], distinct: true, limit: 5 })
assert.deepEqual([page.count, page.rows[0].cups[0].year], [1, 2024])
await db.transaction({ isolationLevel: Transaction.ISOLATION_LEVELS.REPEATABLE_READ }, async transaction => {
  await ann.reload({ transaction, lock: true })
  await db.transaction(async transaction => assert.equal((await Player.findAll({ transaction, lock: true, skipLocked: true })).length, 2))
})
await reds.destroy()
assert.deepEqual([await Team.count(), await Team.count({ paranoid: false })], [1, 2])
await Team.truncate({ cascade: true, force: true, restartIdentity: true })
await migrate.dropAllTables()
await migrate.dropAllEnums()
await db.dropAllSchemas()
assert.deepEqual(await migrate.showAllTables(), [])
await db.close()
