package engine

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestNoTwoRacingBookingsOverlap(t *testing.T) {
	server := startServer(t, vfs.NewMem())
	admin := server.connect()
	admin.run("CREATE TABLE booking (during int4range, EXCLUDE USING gist (during WITH &&))")
	var racers sync.WaitGroup
	for seed := range uint64(4) {
		c, r := server.connect(), rand.New(rand.NewPCG(seed, 0))
		racers.Go(func() {
			for i := range 150 {
				first := 4*i + r.IntN(4)
				c.run("BEGIN; INSERT INTO booking VALUES ('[%d,%d)') ON CONFLICT DO NOTHING", first, first+1+r.IntN(6))
				c.run("%s", []string{"COMMIT", "COMMIT", "ROLLBACK"}[r.IntN(3)])
			}
		})
	}
	racers.Wait()
	admin.expect("SELECT count(*) > 50, count(*) FILTER (WHERE during && before) FROM (SELECT during, lag(during) OVER (ORDER BY during) AS before FROM booking) b", "t|0")
}
