// Package events writes a workload of web analytics: a wide table of page events, whose users, pages and search phrases
// are skewed as real ones are, and a table of users. The data depends only on its size.
package events

import (
	"bufio"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

//go:embed workload
var files embed.FS

var (
	start     = time.Date(2024, time.March, 1, 0, 0, 0, 0, time.UTC)
	kinds     = []string{"view", "scroll", "click", "search", "cart", "login", "purchase", "error"}
	devices   = []string{"phone", "desktop", "tablet", "tv"}
	plans     = []string{"free", "plus", "team", "enterprise"}
	syllables = strings.Fields("ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo yu zan bel cor dun eth fir gol hem ist jor kel lum")
)

const days = 30

// Write fills a folder with schema.sql, a CSV file for each table, and the queries.
func Write(dir string, rows int) error {
	workload, err := fs.Sub(files, "workload")
	if err != nil {
		return err
	}
	g := generator{random: rand.New(rand.NewPCG(1, 2)), rows: rows, users: rows/5 + 2} //nolint:gosec // the data must repeat
	return errors.Join(os.CopyFS(dir, workload),
		writeFile(filepath.Join(dir, "events.csv"), g.writeEvents), writeFile(filepath.Join(dir, "users.csv"), g.writeUsers))
}

func writeFile(path string, write func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	write(buffered)
	return errors.Join(buffered.Flush(), file.Close())
}

type generator struct {
	random      *rand.Rand
	rows, users int
}

// skewed draws numbers below n by Zipf's law. A greater flatness spreads the head over more values.
func (g generator) skewed(n int, flatness float64) func() uint64 {
	return rand.NewZipf(g.random, 1.05, flatness, uint64(max(n, 2)-1)).Uint64
}

// scramble keeps popular values from also being the smallest.
func scramble(n uint64) uint64 { return (n + 1) * 0x9E3779B97F4A7C15 >> 24 }

// words returns the same made-up words for the same number.
func words(n uint64, count int, separator string) string {
	var text strings.Builder
	for i := range count {
		if i > 0 {
			text.WriteString(separator)
		}
		n = scramble(n)
		for bits := n >> 8; bits > 1<<17; bits >>= 6 {
			text.WriteString(syllables[bits%uint64(len(syllables))])
		}
	}
	return text.String()
}

func address(page uint64) string {
	return fmt.Sprintf("https://www.%s.example/%s?item=%d", words(page%200, 1, ""), words(page, 2+int(page%4), "/"), page)
}

func (g generator) writeEvents(out io.Writer) {
	user, page, phrase := g.skewed(g.users, 1000), g.skewed(g.rows, 50), g.skewed(g.rows/4, 10)
	kind, country, device, agent := g.skewed(len(kinds), 1), g.skewed(150, 2), g.skewed(len(devices), 1), g.skewed(2000, 2)
	_, _ = fmt.Fprintln(out, "id,seen,user_id,session_id,kind,country,device,url,referrer,title,phrase,agent,duration,load_time,revenue")
	for id := range g.rows {
		at := start.Add(time.Duration(float64(id)/float64(g.rows)*days*24*float64(time.Hour)) + time.Duration(g.random.IntN(600))*time.Second)
		who, where, what := user(), page(), kinds[kind()]
		var referrer, searched, revenue string
		if g.random.IntN(3) > 0 {
			referrer = address(page())
		}
		if what == "search" || g.random.IntN(10) == 0 {
			n := phrase()
			searched = words(n, 1+int(n%3), " ")
		}
		if what == "purchase" {
			revenue = fmt.Sprintf("%.2f", g.random.ExpFloat64()*40)
		}
		_, _ = fmt.Fprintf(out, "%d,%s,%d,%d,%s,%s,%s,%s,%s,%s,%s,Browser/5.0 (%s),%d,%.3f,%s\n",
			id+1, at.Format(time.DateTime), scramble(who), scramble(who*days*2+uint64(at.YearDay())), what, words(country(), 1, ""), devices[device()],
			address(where), referrer, words(where/2, 4, " "), searched, words(agent(), 5, "; "), int(g.random.ExpFloat64()*20_000), g.random.ExpFloat64()*800, revenue)
	}
}

func (g generator) writeUsers(out io.Writer) {
	plan, country := g.skewed(len(plans), 1), g.skewed(150, 2)
	_, _ = fmt.Fprintln(out, "id,email,plan,country,signed_up,age")
	for n := range uint64(g.users) {
		if n%10 != 9 { // the others browse without an account
			_, _ = fmt.Fprintf(out, "%d,%s%d@mail.example,%s,%s,%s,%d\n", scramble(n), words(n, 2, "."), n, plans[plan()], words(country(), 1, ""),
				start.AddDate(0, 0, -g.random.IntN(1000)).Format(time.DateOnly), 18+g.random.IntN(60))
		}
	}
}
