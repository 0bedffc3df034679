package launch

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tributarydb/tributary/server"
)

func TestMonitor(t *testing.T) {
	cmd := tributary(t, "serve", "-p", "0", "-D", t.TempDir(), "--http", "0")
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	var httpPort, port int
	for lines := bufio.NewScanner(stdout); port == 0 && lines.Scan(); {
		_, _ = fmt.Sscanf(lines.Text(), "Metrics are at http://127.0.0.1:%d", &httpPort)
		_, _ = fmt.Sscanf(lines.Text(), " psql -h 127.0.0.1 -p %d", &port)
	}
	if _, err := query(t.Context(), connect(t, fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres", port)), "SELECT 1 / 0"); err == nil {
		t.Fatal("dividing by zero succeeded")
	}
	const calm = "Servers: none\nCommits in doubt: none\nMoves: none\nSubscriptions: none\n"
	defer func() { // it is a client too
		if report, err := tributary(t, "status", "-p", fmt.Sprint(port)).CombinedOutput(); err != nil || string(report) != calm {
			t.Errorf("status printed %q, with error %v", report, err)
		}
	}()
	for _, c := range []struct{ host, path, want string }{
		{"localhost", "/metrics", "\ntributary_connections 1\n"},
		{"127.0.0.1", "/metrics", "\ntributary_request_failures_total 1\n"},
		{"localhost", "/metrics", "\ntributary_commits_in_doubt 0\n"},
		{"balancer.example", "/ready", "ready\n"},
		{"localhost", "/debug/pprof/goroutine?debug=1", "goroutine profile"},
		{"elsewhere.example", "/metrics", "use localhost"},
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprint("http://127.0.0.1:", httpPort, c.path), nil)
		if err != nil {
			t.Fatal(err)
		}
		request.Host = fmt.Sprint(c.host, ":", httpPort)
		response, err := (&http.Transport{}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		if body, err := io.ReadAll(response.Body); err != nil || response.Body.Close() != nil || !strings.Contains(string(body), c.want) {
			t.Errorf("%s%s lacks %q (error: %v):\n%.300s", c.host, c.path, c.want, err, body)
		}
	}
}

func TestReadinessFollowsTheDatabase(t *testing.T) {
	m := &monitor{}
	expect := func(want int) {
		t.Helper()
		response := httptest.NewRecorder()
		if m.serveReady(response, nil); response.Code != want {
			t.Errorf("the status is %d, want %d", response.Code, want)
		}
	}
	expect(http.StatusServiceUnavailable)
	db, err := server.Open(server.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	unwatch := m.watch(db)
	expect(http.StatusOK)
	unwatch()
	expect(http.StatusServiceUnavailable)
}
