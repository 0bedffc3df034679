package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

// Each row's body follows from its revision. Whatever runs beside a reader, and whenever power is lost, it must match.
func TestLongValuesStayWithTheirRows(t *testing.T) {
	const (
		body   = "repeat(chr(65 + %[1]s %% 26), 3000 * (%[1]s %% 5))"
		astray = "SELECT count(*) FROM documents WHERE body IS DISTINCT FROM " + body
	)
	forSeeds(t, func(t *testing.T, seed uint64) {
		d := newDisk()
		s := startServer(t, d.mount())
		s.connect().run("CREATE TABLE documents (id int PRIMARY KEY, revision int, hits int, body text)")
		step := func(r *rand.Rand) string {
			id := r.IntN(12)
			return []string{
				fmt.Sprintf("INSERT INTO documents SELECT n, n, 0, "+body+" FROM generate_series(%d, %[2]d + 4) n ON CONFLICT DO NOTHING", "n", id),
				fmt.Sprintf("UPDATE documents SET revision = revision + 1, body = "+body+" WHERE id = %d", "(revision + 1)", id),
				fmt.Sprintf("UPDATE documents SET hits = hits + 1 WHERE id = %d", id),
				fmt.Sprintf("BEGIN; UPDATE documents SET body = body || body WHERE id = %d; ROLLBACK", id),
				fmt.Sprintf("DELETE FROM documents WHERE id = %d AND hits > 3", id),
				"VACUUM documents",
				fmt.Sprintf(astray, "revision"),
				fmt.Sprintf(astray+" AND id = %d", "revision", id),
			}[r.IntN(8)]
		}
		for round := range uint64(4) {
			d.writesLeft.Store(1 + int64(seed*97+round*131)%600)
			var clients sync.WaitGroup
			for client := range uint64(4) {
				c, r := s.connect(), rand.New(rand.NewPCG(seed, round*4+client))
				clients.Go(func() {
					for range 300 {
						sql := step(r)
						if lines, err := c.query(sql); err != nil || len(lines) > 0 && !slices.Equal(lines, []string{"0"}) {
							t.Errorf("%s: %v, %v", sql, lines, err)
							return
						}
					}
				})
			}
			clients.Wait()
			d.reboot(s, 0)
			s.connect().expect(fmt.Sprintf(astray, "revision"), "0")
		}
	})
}
