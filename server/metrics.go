package server

import (
	"context"
	"strconv"
)

// Metric is one figure about a server, named as Prometheus would have it.
type Metric struct {
	Name, Help string
	// Counter is set if it only ever grows.
	Counter bool
	Value   float64
}

// Metrics returns the current figures.
func (s *Server) Metrics() (metrics []Metric) {
	for _, m := range s.engine.Metrics() {
		metrics = append(metrics, Metric(m))
	}
	return metrics
}

// ClusterMetric is a figure about a shard server, a move or a subscription, which its labels name.
type ClusterMetric struct {
	Metric
	Labels map[string]string
}

// ClusterMetrics returns the figures that "tributary status" prints. It asks every shard server, and must end before Close.
func (s *Server) ClusterMetrics(ctx context.Context) (metrics []ClusterMetric, _ error) {
	sections, err := s.engine.Status(ctx)
	for _, section := range sections {
		if section.Count != "" {
			metrics = append(metrics, ClusterMetric{Metric: Metric{Name: section.Count, Help: section.CountHelp, Value: float64(len(section.Rows))}})
		}
		for _, row := range section.Rows {
			labels := map[string]string{}
			for i, column := range section.Columns {
				if column.Label != "" {
					labels[column.Label] = row[i]
				} else if value, err := strconv.ParseFloat(row[i], 64); err == nil && column.Gauge != "" { // what is not known is left out
					metrics = append(metrics, ClusterMetric{Metric{Name: column.Gauge, Help: column.Help, Value: value}, labels})
				}
			}
		}
	}
	return metrics, err
}
