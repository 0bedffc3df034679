package launch

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tributarydb/tributary/server"
)

// monitor serves readiness, metrics and profiles over HTTP, from before the database is opened until after it is closed.
type monitor struct {
	http    *http.Server
	serving sync.WaitGroup
	// watched is nil unless the database accepts clients.
	watched atomic.Pointer[watched]
	// scraping lets one scrape at a time read the database.
	scraping sync.Mutex
}

type watched struct {
	db  *server.Server
	ctx context.Context //nolint:containedctx // it ends the scrapes of db
}

// startMonitor takes HOST:PORT, or a port of the loopback address. With "" it serves nothing.
func startMonitor(address string) (*monitor, error) {
	m := &monitor{http: &http.Server{ReadHeaderTimeout: 10 * time.Second}}
	if address == "" {
		return m, nil
	} else if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", strings.TrimPrefix(address, "*"))
	if err != nil {
		return nil, fmt.Errorf("cannot serve HTTP: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), m)
	const maxScrapes = 4
	metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: maxScrapes})
	routes := http.NewServeMux()
	routes.HandleFunc("GET /ready", m.serveReady)
	fmt.Printf("Metrics are at http://%[1]s/metrics, and readiness at http://%[1]s/ready\n", listener.Addr())
	// A profile can show what is in memory, and taking one slows the server.
	if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		metrics = loopbackOnly(metrics)
		routes.Handle("GET /debug/pprof/", loopbackOnly(http.HandlerFunc(pprof.Index)))
		routes.Handle("GET /debug/pprof/profile", loopbackOnly(http.HandlerFunc(pprof.Profile)))
		routes.Handle("GET /debug/pprof/trace", loopbackOnly(http.HandlerFunc(pprof.Trace)))
		fmt.Printf("Profiles are at http://%s/debug/pprof/\n", listener.Addr())
	}
	routes.Handle("GET /metrics", metrics)
	m.http.Handler = routes
	m.serving.Go(func() { _ = m.http.Serve(listener) }) // it returns when it is closed
	return m, nil
}

func (m *monitor) stop() error {
	defer m.serving.Wait()
	return m.http.Close()
}

// watch says that a database accepts clients, until unwatch is called. That must come before it is closed.
func (m *monitor) watch(db *server.Server) (unwatch func()) {
	ctx, cancel := context.WithCancel(context.Background())
	m.watched.Store(&watched{db, ctx})
	return func() {
		m.watched.Store(nil)
		cancel()
		m.scraping.Lock()
		defer m.scraping.Unlock()
	}
}

func (m *monitor) serveReady(w http.ResponseWriter, _ *http.Request) {
	if now := m.watched.Load(); now == nil || !now.db.Ready() {
		http.Error(w, "not accepting clients", http.StatusServiceUnavailable)
		return
	}
	_, _ = fmt.Fprintln(w, "ready") // the client may have gone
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

// Describe implements prometheus.Collector. Which metrics there are is not known ahead.
func (*monitor) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (m *monitor) Collect(out chan<- prometheus.Metric) {
	send := func(metric server.Metric, labels map[string]string) {
		kind := prometheus.GaugeValue
		if metric.Counter {
			kind = prometheus.CounterValue
		}
		if made, err := prometheus.NewConstMetric(prometheus.NewDesc("tributary_"+metric.Name, metric.Help, nil, labels), kind, metric.Value); err == nil {
			out <- made
		}
	}
	m.scraping.Lock()
	defer m.scraping.Unlock()
	w, ready := m.watched.Load(), server.Metric{Name: "ready", Help: "Whether the server accepts clients."}
	if w == nil {
		send(ready, nil)
		return
	}
	if w.db.Ready() {
		ready.Value = 1
	}
	for _, metric := range append(w.db.Metrics(), ready) {
		send(metric, nil)
	}
	const scrapeTimeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(w.ctx, scrapeTimeout)
	defer cancel()
	cluster, err := w.db.ClusterMetrics(ctx)
	if err != nil && w.ctx.Err() == nil {
		slog.Warn("cannot read the metrics of the clusters", "error", err)
	}
	for _, metric := range cluster {
		send(metric.Metric, metric.Labels)
	}
}
