package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

type system string

const (
	tributary system = "Tributary"
	postgres  system = "PostgreSQL"
	duckDB    system = "DuckDB"
	// direct stands for a client that asks the shards itself.
	direct system = "shards directly"
)

type unit string

const (
	milliseconds unit = "ms"
	seconds      unit = "s"
	megabytes    unit = "MB"
	perSecond    unit = "tps"
	percent      unit = "%"
	times        unit = "count"
)

// report is an experiment's results.
type report struct {
	Title   string `json:"title,omitempty"`
	Command string `json:"command"`
	Machine string `json:"machine"`
	// Commit is that of the Tributary which was measured.
	Commit string `json:"commit,omitempty"`
	Seed   uint64 `json:"seed"`
	// Network is set if it was simulated.
	Network  string     `json:"network,omitempty"`
	Postgres string     `json:"postgres,omitempty"`
	Measures []*measure `json:"measures"`

	// systems are in the order that they first came. swept is set if they are the variants of a sweep.
	systems []system
	swept   bool
}

// measure is one line of a report.
type measure struct {
	Name      string               `json:"name"`
	Unit      unit                 `json:"unit"`
	Samples   map[system][]float64 `json:"samples"`
	Medians   map[system]float64   `json:"medians"`
	Summaries map[system]summary   `json:"summaries"`
	// Speedup is above 1 when Tributary is the faster, and 0 where there is no race.
	Speedup float64 `json:"speedup,omitempty"`
}

func newReport(args []string) *report {
	return &report{Command: commandLine(args), Machine: describeMachine()}
}

// conditions says what the figures were measured on.
func (r *report) conditions() string {
	return strings.TrimSpace(fmt.Sprintf("%s; commit %s; seed %d\n%s", r.Machine, r.Commit, r.Seed, r.Network))
}

func (r *report) add(name string, u unit, s system, sample float64) {
	i := slices.IndexFunc(r.Measures, func(m *measure) bool { return m.Name == name })
	if i < 0 {
		i = len(r.Measures)
		r.Measures = append(r.Measures, &measure{Name: name, Unit: u, Samples: map[system][]float64{}, Medians: map[system]float64{}})
	}
	if !slices.Contains(r.systems, s) {
		r.systems = append(r.systems, s)
	}
	m := r.Measures[i]
	m.Samples[s] = append(m.Samples[s], sample)
	m.Medians[s] = median(m.Samples[s])
	switch ours, theirs := m.Medians[tributary], m.Medians[postgres]; {
	case ours == 0 || theirs == 0:
		m.Speedup = 0
	case u == perSecond:
		m.Speedup = ours / theirs
	case u == milliseconds || u == seconds:
		m.Speedup = theirs / ours
	}
}

// addGeometricMeans adds a line that sums up the medians so far, all of which are in milliseconds.
func (r *report) addGeometricMeans() {
	logs := map[system]float64{}
	for _, m := range r.Measures {
		for s, value := range m.Medians {
			logs[s] += math.Log(value) / float64(len(r.Measures))
		}
	}
	for s, mean := range logs {
		r.add("geometric mean", milliseconds, s, math.Exp(mean))
	}
}

func (r *report) writeJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r *report) writeCSV(path string) error {
	records := [][]string{{"measure", "unit", "system", "value", "network", "commit", "seed", "machine"}}
	for _, m := range r.Measures {
		for _, s := range r.systems {
			for _, sample := range m.Samples[s] {
				records = append(records, []string{m.Name, string(m.Unit), string(s), fmt.Sprint(sample), r.Network, r.Commit, fmt.Sprint(r.Seed), r.Machine})
			}
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(csv.NewWriter(file).WriteAll(records), file.Close())
}

func (r *report) writeTable(w io.Writer) error {
	rows := r.rivalRows
	if r.swept {
		rows = r.variantRows
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n%s\n\n%s\n", r.Command, r.conditions(), rows()); err != nil {
		return err
	}
	return table.Flush()
}

// variantRows has a line for each variant of each measure, with its speed beside the first's.
func (r *report) variantRows() string {
	text := "query\tvariant\tunit\tmedian (95% interval)\tp95\tp99\tspeedup (95% interval)"
	for _, m := range r.Measures {
		name := m.Name
		for _, s := range r.systems {
			own := m.Summaries[s]
			text += fmt.Sprintf("\n%s\t%s\t%s\t%s%s\t%s\t%s\t%.2fx%s",
				name, s, m.Unit, rounded(own.Median), own.Interval, rounded(own.P95), rounded(own.P99), own.Speedup, own.SpeedupInterval)
			name = ""
		}
	}
	return text
}

// rivalRows has a line for each measure, and a column for each system.
func (r *report) rivalRows() string {
	text := fmt.Sprintf("median (range)\tunit\t%s", tributary)
	if r.Postgres != "" {
		text += fmt.Sprintf("\t%s %s\tspeedup", postgres, r.Postgres)
	}
	if slices.ContainsFunc(r.Measures, func(m *measure) bool { return m.Medians[duckDB] > 0 }) {
		text += fmt.Sprintf("\t%s\tspeedup", duckDB)
	}
	if slices.ContainsFunc(r.Measures, func(m *measure) bool { return m.Medians[direct] > 0 }) {
		text += fmt.Sprintf("\t%s\tshare of their speed", direct)
	}
	for _, m := range r.Measures {
		text += fmt.Sprintf("\n%s\t%s\t%s", m.Name, m.Unit, m.summary(tributary))
		if r.Postgres != "" {
			text += fmt.Sprintf("\t%s\t", m.summary(postgres))
		}
		if m.Speedup > 0 {
			text += fmt.Sprintf("%.2fx", m.Speedup)
		}
		if duck := m.Medians[duckDB]; duck > 0 {
			text += fmt.Sprintf("\t%s\t%.2fx", m.summary(duckDB), duck/m.Medians[tributary])
		}
		if ideal := m.Medians[direct]; ideal > 0 {
			share := ideal / m.Medians[tributary]
			if m.Unit == perSecond {
				share = 1 / share
			}
			text += fmt.Sprintf("\t%s\t%.0f%%", m.summary(direct), 100*share)
		}
	}
	return text
}

func (m *measure) summary(s system) string {
	samples := m.Samples[s]
	if len(samples) == 0 {
		return ""
	}
	low, high := slices.Min(samples), slices.Max(samples)
	if low == high {
		return rounded(low)
	}
	return fmt.Sprintf("%s (%s-%s)", rounded(m.Medians[s]), rounded(low), rounded(high))
}

func rounded(x float64) string {
	if x >= 100 || x == math.Trunc(x) {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}
