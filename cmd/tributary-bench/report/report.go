// Package report gathers the samples of an experiment, summarizes them, and writes them as tables, data and plots.
package report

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

// System names what was measured: a server, or one variant of a sweep.
type System string

const (
	Tributary System = "Tributary"
	Postgres  System = "PostgreSQL"
	DuckDB    System = "DuckDB"
	// Direct stands for a client that asks the shards itself.
	Direct System = "shards directly"
)

// Unit is that of a measure, and says whether more is better.
type Unit string

const (
	Milliseconds Unit = "ms"
	Seconds      Unit = "s"
	Megabytes    Unit = "MB"
	PerSecond    Unit = "tps"
	Percent      Unit = "%"
	Times        Unit = "count"
)

// Report is an experiment's results.
type Report struct {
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
	systems []System
	Swept   bool
}

// measure is one line of a report.
type measure struct {
	Name      string               `json:"name"`
	Unit      Unit                 `json:"unit"`
	Samples   map[System][]float64 `json:"samples"`
	Medians   map[System]float64   `json:"medians"`
	Summaries map[System]summary   `json:"summaries"`
	// Speedup is above 1 when Tributary is the faster, and 0 where there is no race.
	Speedup float64 `json:"speedup,omitempty"`
}

// New records the command line and the machine.
func New(args []string) *Report {
	return &Report{Command: commandLine(args), Machine: describeMachine()}
}

// conditions says what the figures were measured on.
func (r *Report) conditions() string {
	return strings.TrimSpace(fmt.Sprintf("%s; commit %s; seed %d\n%s", r.Machine, r.Commit, r.Seed, r.Network))
}

// Add records one sample of a named measure.
func (r *Report) Add(name string, u Unit, s System, sample float64) {
	i := slices.IndexFunc(r.Measures, func(m *measure) bool { return m.Name == name })
	if i < 0 {
		i = len(r.Measures)
		r.Measures = append(r.Measures, &measure{Name: name, Unit: u, Samples: map[System][]float64{}, Medians: map[System]float64{}})
	}
	if !slices.Contains(r.systems, s) {
		r.systems = append(r.systems, s)
	}
	m := r.Measures[i]
	m.Samples[s] = append(m.Samples[s], sample)
	m.Medians[s] = Median(m.Samples[s])
	switch ours, theirs := m.Medians[Tributary], m.Medians[Postgres]; {
	case ours == 0 || theirs == 0:
		m.Speedup = 0
	case u == PerSecond:
		m.Speedup = ours / theirs
	case u == Milliseconds || u == Seconds:
		m.Speedup = theirs / ours
	}
}

// AddGeometricMeans adds a line that sums up the medians so far, all of which are in milliseconds.
func (r *Report) AddGeometricMeans() {
	logs := map[System]float64{}
	for _, m := range r.Measures {
		for s, value := range m.Medians {
			logs[s] += math.Log(value) / float64(len(r.Measures))
		}
	}
	for s, mean := range logs {
		r.Add("geometric mean", Milliseconds, s, math.Exp(mean))
	}
}

// WriteJSON gives every sample.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// WriteCSV gives a line for each sample.
func (r *Report) WriteCSV(path string) error {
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

// WriteTable gives the summaries, for people to read.
func (r *Report) WriteTable(w io.Writer) error {
	rows := r.rivalRows
	if r.Swept {
		rows = r.variantRows
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n%s\n\n%s\n", r.Command, r.conditions(), rows()); err != nil {
		return err
	}
	return table.Flush()
}

// variantRows has a line for each variant of each measure, with its speed beside the first's.
func (r *Report) variantRows() string {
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
func (r *Report) rivalRows() string {
	text := fmt.Sprintf("median (range)\tunit\t%s", Tributary)
	if r.Postgres != "" {
		text += fmt.Sprintf("\t%s %s\tspeedup", Postgres, r.Postgres)
	}
	if slices.ContainsFunc(r.Measures, func(m *measure) bool { return m.Medians[DuckDB] > 0 }) {
		text += fmt.Sprintf("\t%s\tspeedup", DuckDB)
	}
	if slices.ContainsFunc(r.Measures, func(m *measure) bool { return m.Medians[Direct] > 0 }) {
		text += fmt.Sprintf("\t%s\tshare of their speed", Direct)
	}
	for _, m := range r.Measures {
		text += fmt.Sprintf("\n%s\t%s\t%s", m.Name, m.Unit, m.summary(Tributary))
		if r.Postgres != "" {
			text += fmt.Sprintf("\t%s\t", m.summary(Postgres))
		}
		if m.Speedup > 0 {
			text += fmt.Sprintf("%.2fx", m.Speedup)
		}
		if duck := m.Medians[DuckDB]; duck > 0 {
			text += fmt.Sprintf("\t%s\t%.2fx", m.summary(DuckDB), duck/m.Medians[Tributary])
		}
		if ideal := m.Medians[Direct]; ideal > 0 {
			share := ideal / m.Medians[Tributary]
			if m.Unit == PerSecond {
				share = 1 / share
			}
			text += fmt.Sprintf("\t%s\t%.0f%%", m.summary(Direct), 100*share)
		}
	}
	return text
}

func (m *measure) summary(s System) string {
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
