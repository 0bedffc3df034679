package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/tributarydb/tributary/exec/engine"
	"github.com/tributarydb/tributary/exec/heap"
	"github.com/tributarydb/tributary/server"
	"github.com/tributarydb/tributary/server/testbed"
)

const serveHelp = `Usage: tributary serve [-D DIR] [-p PORT] [-h HOST] [-c name=value]...

Runs a server in the foreground until SIGINT or SIGTERM.

  -D DIR              the data directory, created at first start (default ./tributary-data)
  -p PORT             the port; 0 picks a free one (default 5440)
  -h HOST             localhost, an IP address, or * for all (default 127.0.0.1);
                      any but loopback needs the superuser to have a password, or a pg_hba.conf
  -k DIR              also listen on a Unix socket in this directory
  --home URL          keep the catalog and all tables in this PostgreSQL database, and DIR only as a cache;
                      while another coordinator is using it, wait as a standby (default $TRIBUTARY_HOME)
  --password-file F   at the first start, the superuser's password is this file's first line;
                      without it, that of $TRIBUTARY_PASSWORD or $POSTGRES_PASSWORD, if set
  -c name=value       a setting, such as shared_buffers=1GB; SHOW ALL lists them;
                      ssl_cert_file and ssl_key_file turn TLS on
  --log-format F      text (default) or json, on standard error
  --http ADDR         serve /metrics and /ready at HOST:PORT, or at a PORT of the loopback address,
                      which also has /debug/pprof/; 0 picks a free port
  --cpuprofile FILE   write a CPU profile of the whole run, for "go tool pprof"
`

// settingFlags are the settings that have a flag of their own.
var settingFlags = map[string]string{"data_directory": "D", "port": "p", "listen_addresses": "h"}

func serve(ctx context.Context, args []string, extensions testbed.Extensions) (err error) {
	config := server.Config{Settings: map[string]string{}, Extensions: extensions}
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	flags.StringVar(&config.Dir, "D", "./tributary-data", "")
	flags.IntVar(&config.Port, "p", 5440, "")
	flags.StringVar(&config.Host, "h", "127.0.0.1", "")
	flags.Func("c", "", func(setting string) error {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return errors.New("expected name=value")
		}
		name = strings.ToLower(name)
		if own, ok := settingFlags[name]; ok {
			return flags.Set(own, value)
		}
		config.Settings[name] = value
		return nil
	})
	flags.Func("k", "", func(dir string) error { return flags.Set("c", "unix_socket_directories="+dir) })
	flags.StringVar(&config.Home, "home", os.Getenv("TRIBUTARY_HOME"), "")
	passwordFile := flags.String("password-file", "", "")
	flags.Func("log-format", "", setLogFormat)
	httpAddress := flags.String("http", "", "")
	profile := flags.String("cpuprofile", "", "")
	if err := parseFlags(flags, serveHelp, args); err != nil {
		return err
	}
	if config.Password, err = firstPassword(*passwordFile); err != nil {
		return err
	}

	heap.TuneCollector()
	addThreadForLog()
	stopProfile, err := profileCPU(*profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()
	monitor, err := startMonitor(*httpAddress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, monitor.stop()) }()
	db, err := server.OpenContext(ctx, config)
	if errors.Is(err, context.Cause(ctx)) && err != nil { // a standby has been told to stop
		return nil
	} else if err != nil {
		return err
	}
	unwatch := monitor.watch(db)
	fmt.Printf("Tributary is ready, with its data in %s. Connect with:\n  %s\n", config.Dir, psqlCommand(db, config.Dir, "postgres"))
	<-ctx.Done()
	unwatch()
	fmt.Println("Shutting down.")
	return db.Close()
}

func psqlCommand(db *server.Server, dir, database string) string {
	addr := *db.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	command := fmt.Sprintf("psql -h %s -p %d -U postgres %s", addr.IP, addr.Port, database)
	generated := filepath.Join(dir, engine.PasswordFile)
	if _, err := os.Stat(generated); err == nil {
		return fmt.Sprintf("PGPASSWORD=$(cat '%s') %s", strings.ReplaceAll(generated, "'", `'\''`), command)
	}
	return command
}
