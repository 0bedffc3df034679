package server_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	// soakPlaces are two shards, and the coordinator.
	soakPlaces   = 3
	soakAccounts = 3000
	soakReadings = 6000
	readingsSum  = soakReadings * (soakReadings + 1) / 2
)

// soakTables have a steady size, so that memory that grows is a leak.
// Balances add up to 0, as do each client's entries, and readings never change.
var soakTables = map[string]string{
	"accounts": "place int, id int, balance bigint, moves bigint, PRIMARY KEY (place, id)",
	"tallies":  "place int, client int, transfers bigint",
	"entries":  "place int, client int, amount int",
	"readings": "place int, id int, note text",
}

func (c *shardCluster) fillSoakTables() {
	c.run(fmt.Sprintf(`ALTER SERVER s0 OPTIONS (pool_size '16'); ALTER SERVER s1 OPTIONS (pool_size '32');
		INSERT INTO accounts SELECT n %% %[1]d, n, 0, 0 FROM generate_series(0, %[2]d - 1) n;
		INSERT INTO tallies SELECT n %% %[1]d, n, 0 FROM generate_series(0, %[3]d - 1) n;
		INSERT INTO readings SELECT n %% %[1]d, n, md5(n::text) FROM generate_series(1, %[4]d) n`,
		soakPlaces, soakAccounts, soakClients, soakReadings))
}

// soakClient outlives its connections. Its tally must end between its two counts of transfers.
type soakClient struct {
	sqlClient
	id                        int
	acknowledged, commitsSent int
}

var errWrongAnswer = errors.New("wrong answer")

// soakJobs each check their own answers. One that fails may leave a transaction open.
var soakJobs = map[string]func(*soakClient) error{
	"transfer":   (*soakClient).transfer,
	"copy":       (*soakClient).copyEntries,
	"cursor":     (*soakClient).readCursor,
	"temp table": (*soakClient).fillTempTable,
	"sum": func(c *soakClient) error {
		return c.check("SELECT (SELECT sum(balance) FROM accounts) + (SELECT coalesce(sum(amount), 0) FROM entries)", 0)
	},
	"lookup": func(c *soakClient) error {
		id := rand.IntN(soakAccounts)
		return c.check("SELECT id FROM accounts WHERE place = $1 AND id = $2", id, fmt.Sprint(id%soakPlaces), fmt.Sprint(id))
	},
	"limit": func(c *soakClient) error {
		return c.check("SELECT count(*) FROM (SELECT md5(note) FROM readings LIMIT 2500) s", 2500)
	},
	"spilling sort": func(c *soakClient) error {
		return c.check("SELECT sum(id) FROM (SELECT id FROM readings ORDER BY note || random() OFFSET 0) s", readingsSum)
	},
	"spilling join": func(c *soakClient) error {
		return c.check("SELECT sum(a.id) FROM readings a JOIN readings b ON a.note = b.note", readingsSum)
	},
}

func (c *soakClient) check(sql string, want int, args ...string) error {
	got, err := c.try(sql, args...)
	if err == nil && got != fmt.Sprint(want) {
		return fmt.Errorf("%w: %s gave %.100s, want %d", errWrongAnswer, sql, got, want)
	}
	return err
}

func (c *soakClient) tryEach(statements ...string) error {
	for _, sql := range statements {
		if _, err := c.try(sql); err != nil {
			return err
		}
	}
	return nil
}

func (c *soakClient) transfer() error {
	move := func(amount int) string {
		id := rand.IntN(soakAccounts)
		return fmt.Sprintf("UPDATE accounts SET balance = balance + %d, moves = moves + 1 WHERE place = %d AND id = %d",
			amount, id%soakPlaces, id)
	}
	amount := rand.IntN(1000)
	err := c.tryEach(fmt.Sprintf("BEGIN; SET LOCAL foreign_commit_wait = %t", amount%2 == 0), move(-amount),
		"SAVEPOINT mistake; "+move(1)+"; ROLLBACK TO mistake", move(amount),
		fmt.Sprintf("UPDATE tallies SET transfers = transfers + 1 WHERE place = %d AND client = %d", c.id%soakPlaces, c.id))
	if err != nil {
		return err
	}
	c.commitsSent++
	if _, err = c.try("COMMIT"); err == nil {
		c.acknowledged++
	}
	return err
}

// copyEntries replaces the client's entries. Only all places together add up to 0.
func (c *soakClient) copyEntries() error {
	if err := c.tryEach("BEGIN", fmt.Sprint("DELETE FROM entries WHERE client = ", c.id)); err != nil {
		return err
	}
	rows := strings.Repeat(fmt.Sprintf("0\t%d\t1\n1\t%[1]d\t2\n2\t%[1]d\t-3\n", c.id), 1+rand.IntN(150))
	if _, err := c.PgConn().CopyFrom(c.t.Context(), strings.NewReader(rows), "COPY entries FROM STDIN"); err != nil {
		return err
	}
	return c.tryEach("COMMIT")
}

// readCursor leaves its cursor half read, beside another scan of the same shards.
func (c *soakClient) readCursor() error {
	order := []string{"", "ORDER BY note", "ORDER BY note || random()"}[rand.IntN(3)]
	hold := []string{"WITH", "WITHOUT"}[rand.IntN(2)]
	if err := c.tryEach("CLOSE ALL", fmt.Sprintf("BEGIN; DECLARE c CURSOR %s HOLD FOR SELECT 1, note FROM readings %s", hold, order), "FETCH 10 FROM c"); err != nil {
		return err
	}
	if err := c.check("SELECT sum(id) FROM readings", readingsSum); err != nil {
		return err
	}
	return c.tryEach("MOVE 3000 IN c", "COMMIT")
}

// fillTempTable leaves its table for the next, or for the end of the session.
func (c *soakClient) fillTempTable() error {
	err := c.tryEach("DROP TABLE IF EXISTS scratch", "CREATE TEMP TABLE scratch AS TABLE readings", "CREATE INDEX ON scratch (id)")
	if err != nil {
		return err
	}
	return c.check("SELECT sum(id) FROM scratch", readingsSum)
}
