// Installs pg-boss's schema, and sends, works, retries, schedules and archives jobs.
import assert from 'node:assert/strict'
import PgBoss from 'pg-boss'

const boss = new PgBoss({ connectionString: process.env.DATABASE_URL })
boss.on('error', assert.ifError)
await boss.start()
await boss.createQueue('dead')
await boss.createQueue('mail', { retryLimit: 1, deadLetter: 'dead' })
await boss.createQueue('report', { policy: 'stately' })
assert.deepEqual((await boss.getQueues()).map(queue => queue.name).filter(name => !name.startsWith('__')).sort(), ['dead', 'mail', 'report'])

const urgent = await boss.send('mail', { to: 'ada' }, { priority: 9 })
const later = await boss.sendAfter('mail', { to: 'bo' }, {}, 3600)
await boss.insert(Array.from({ length: 20 }, (_, n) => ({ name: 'mail', data: { n } })))
for (const attempt of [0, 1]) {
  const [job] = await boss.fetch('mail', { includeMetadata: true })
  assert.deepEqual([job.id, job.retryCount], [urgent, attempt])
  await boss.fail('mail', job.id, new Error('no route'))
}
assert.deepEqual((await boss.fetch('dead'))[0].data, { to: 'ada' })
const taken = (await Promise.all([1, 2, 3, 4].map(() => boss.fetch('mail', { batchSize: 5 })))).flat().map(job => job.id)
assert.deepEqual([taken.length, new Set(taken).size], [20, 20])
await boss.complete('mail', taken)
await boss.cancel('mail', later)
await boss.resume('mail', later)
assert.equal(await boss.getQueueSize('mail'), 1)

assert.ok(await boss.send('report', { n: 1 }))
assert.equal(await boss.send('report', { n: 2 }), null)
assert.deepEqual(await new Promise(resolve => boss.work('report', async ([job]) => resolve(job.data))), { n: 1 })
assert.ok(await boss.sendThrottled('mail', {}, {}, 3600, 'key'))
await boss.subscribe('signup', 'dead')
await boss.publish('signup', { who: 'cy' })
assert.deepEqual((await boss.fetch('dead'))[0].data, { who: 'cy' })
await boss.schedule('report', '0 3 * * *')
assert.equal((await boss.getSchedules())[0].cron, '0 3 * * *')

await boss.getDb().executeSql("UPDATE pgboss.job SET completed_on = completed_on - interval '1 day'")
await boss.maintain()
assert.equal(await boss.getJobById('mail', urgent), null)
assert.equal((await boss.getJobById('mail', urgent, { includeArchive: true })).output.message, 'no route')
assert.equal((await boss.countStates()).queues.mail.created, 2)
await boss.offWork('report')
await boss.clearStorage()
await boss.deleteQueue('report')
assert.equal(await boss.getQueue('report'), null)
await boss.stop({ graceful: false })
