package launch

import (
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tributarydb/tributary/server"
)

// serveMonitor serves profiles and metrics on a loopback port, until stop is called.
func serveMonitor(db *server.Server, port int) (stop func() error, err error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("cannot serve HTTP: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), serverCollector{db})
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	monitor := &http.Server{Handler: loopbackOnly(routes), ReadHeaderTimeout: 10 * time.Second}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = monitor.Serve(listener) // it returns when it is closed
	}()
	fmt.Printf("Metrics are at http://%[1]s/metrics, and profiles at http://%[1]s/debug/pprof/\n", listener.Addr())
	return func() error {
		defer func() { <-done }()
		return monitor.Close()
	}, nil
}

// loopbackOnly refuses other names for this machine, by which a web page could read the port.
func loopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.Host)
		if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
			http.Error(w, "use localhost or 127.0.0.1 as the host", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

type serverCollector struct{ db *server.Server }

func (c serverCollector) Describe(out chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, out) }

func (c serverCollector) Collect(out chan<- prometheus.Metric) {
	for _, m := range c.db.Metrics() {
		kind := prometheus.GaugeValue
		if m.Counter {
			kind = prometheus.CounterValue
		}
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("tributary_"+m.Name, m.Help, nil, nil), kind, m.Value)
	}
}
