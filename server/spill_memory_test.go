package server_test

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"testing"
)

func liveHeap() int64 {
	runtime.GC()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// heapGrowth returns by how much the live heap passed its starting size while work ran. It is the third quartile
// of many samples, and not the peak, because whatever is allocated during a collection counts as live.
func heapGrowth(work func()) int64 {
	ctx, done := context.WithCancel(context.Background())
	defer done()
	before, peak := liveHeap(), make(chan int64, 1)
	go func() {
		samples := []int64{liveHeap()}
		for ctx.Err() == nil {
			samples = append(samples, liveHeap())
		}
		slices.Sort(samples)
		peak <- samples[len(samples)*3/4]
	}()
	work()
	done()
	return <-peak - before
}

// Each query works on about 50 times its work_mem.
func TestSpillingBoundsMemory(t *testing.T) {
	s := connectWith(t, openServer(t, nil).URL("postgres"), "SET hash_mem_multiplier = 1; SET max_parallel_workers_per_gather = 1")
	s.mustRun(t, "CREATE TABLE t AS SELECT g AS id, lpad((g * 7919::bigint % 200000)::text, 500, '0') AS word FROM generate_series(1, 200000) g",
		"SELECT max(word), max(id) FROM t", "SET work_mem = '2MB'")
	const bound = 40 << 20 // the words alone take 100 MB
	for _, c := range []struct{ name, sql, want string }{
		{"sort", "SELECT word::int FROM (SELECT word FROM t ORDER BY word OFFSET 199999) last", "199999"},
		{"aggregate", "SELECT count(*), sum(word::int), max(n) FROM (SELECT word, count(*) AS n FROM t GROUP BY word) g", "200000, 19999900000, 1"},
		{"join", "SELECT count(*), sum(a.id - b.id) FROM t a JOIN t b USING (word)", "200000, 0"},
	} {
		var got []string
		var err error
		growth := heapGrowth(func() { got, err = s.answer(t, c.sql) })
		t.Logf("%s: %d MB", c.name, growth>>20)
		if err != nil || !slices.Equal(got, []string{c.want}) || growth > bound {
			t.Errorf("%s: got %q (error: %v) in %d MB, want %q in %d MB at most", c.name, got, err, growth>>20, c.want, bound>>20)
		}
	}
}
