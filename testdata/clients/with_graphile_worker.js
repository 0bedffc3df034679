// Runs Graphile Worker's migrations, and adds, works, retries and removes jobs.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { Logger, makeWorkerUtils, run, runOnce } from 'graphile-worker'

const errors = []
const logger = new Logger(() => (level, message) => { if (level === 'error' && !message.includes('no route')) errors.push(message) })
const options = { connectionString: process.env.DATABASE_URL, logger, noHandleSignals: true }
const utils = await makeWorkerUtils(options)
await utils.migrate()
const sql = async text => (await utils.withPgClient(db => db.query(text))).rows

const done = []
const taskList = { count: ({ n }) => { done.push(n) }, fail: () => { throw new Error('no route') } }
for (let n = 0; n < 10; n++) await utils.addJob('count', { n }, { queueName: 'in order' })
await utils.addJob('count', { n: -1 }, { jobKey: 'one' })
await utils.addJob('count', { n: 10 }, { jobKey: 'one', queueName: 'in order', priority: 1 })
const failing = await utils.addJob('fail', {}, { maxAttempts: 3, flags: ['slow'] })
// A run ends when no job is free, and the next in a queue is not until the last one's completion is stored.
for (let runs = 0; runs < 20 && done.length < 11; runs++) await runOnce({ ...options, taskList, concurrency: 3 })
assert.deepEqual(done, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
// A worker does not wait for a job's outcome to be stored, so the last may still be on its way.
const unsettled = 'SELECT FROM graphile_worker.jobs WHERE locked_at IS NOT NULL'
for (let polls = 0; polls < 600 && (await sql(unsettled)).length > 0; polls++) await setTimeout(50)
assert.deepEqual(await sql('SELECT attempts, last_error FROM graphile_worker.jobs'), [{ attempts: 1, last_error: 'no route' }])
assert.equal((await utils.rescheduleJobs([failing.id], { priority: 5 }))[0].priority, 5)
assert.equal((await utils.permanentlyFailJobs([failing.id], 'given up'))[0].attempts, 3)
await utils.cleanup({ tasks: ['DELETE_PERMAFAILED_JOBS', 'GC_JOB_QUEUES'] })

// The runner does not poll in time, so only a notification can wake it.
const runner = await run({ ...options, taskList, concurrency: 2, pollInterval: 3600_000, crontab: '0 4 1 1 * count ?fill=1d' })
await sql(`CREATE TABLE signup (n int);
  CREATE FUNCTION greet() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM graphile_worker.add_job('count', to_json(NEW)); RETURN NEW; END $$;
  CREATE TRIGGER greet AFTER INSERT ON signup FOR EACH ROW EXECUTE FUNCTION greet()`)
const completed = once(runner.events, 'job:complete')
await sql('INSERT INTO signup VALUES (11)')
assert.deepEqual((await completed)[0].job.payload, { n: 11 })
await runner.stop()
await utils.addJobs([{ identifier: 'count', payload: { n: 12 }, jobKey: 'two' }])
assert.deepEqual(await sql("SELECT payload FROM graphile_worker.remove_job('two')"), [{ payload: { n: 12 } }])
await utils.forceUnlockWorkers(['gone'])
await utils.release()
assert.deepEqual(errors, [])
