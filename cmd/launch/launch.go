// Package launch is the tributary command, for a program that wants to be that command with extensions of its own.
package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/tributarydb/tributary/server/testbed"
	"github.com/tributarydb/tributary/sql/settings"
)

const usage = `Tributary is a PostgreSQL-compatible server whose tables can span local pages and remote PostgreSQL servers.

Usage:
  tributary serve [-D DIR] [-p PORT] [-h HOST] [-c name=value]...   run a server
  tributary demo [--shard URL]... [--exit]                          query a table that spans several servers
  tributary status [-h HOST] [-p PORT]                              show how the shard servers are
  tributary backup [-p PORT] DIR                                    copy a running server's data
  tributary check [-D DIR]                                          verify a stopped server's data
  tributary version                                                 print the version

Run "tributary COMMAND --help" for a command's options.
`

// usageError is a mistake on the command line.
type usageError struct{ error }

// Main runs the command that the program's arguments name. It exits if that fails.
func Main(extensions testbed.Extensions) {
	forgetPostgresEnvironment()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	err := run(ctx, os.Args[1:], extensions)
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "tributary:", err)
	if errors.As(err, &usageError{}) {
		os.Exit(2)
	}
	os.Exit(1)
}

func run(ctx context.Context, args []string, extensions testbed.Extensions) error {
	if len(args) == 0 {
		fmt.Fprint(os.Stderr, usage, "\n")
		return usageError{errors.New("no command was given")}
	}
	switch command := args[0]; command {
	case "serve":
		return serve(ctx, args[1:], extensions)
	case "status":
		return showStatus(ctx, args[1:])
	case "backup":
		return backup(ctx, args[1:])
	case "check":
		return check(ctx, args[1:])
	case "demo":
		return demo(ctx, args[1:])
	case "version", "--version", "-V":
		return version(args[1:])
	case "help", "--help", "-help", "-h", "-?":
		if command == "help" && len(args) > 1 {
			return run(ctx, []string{args[1], "--help"}, extensions)
		}
		fmt.Print(usage)
		return nil
	default:
		return usageError{fmt.Errorf(`unknown command %q; try "tributary --help"`, command)}
	}
}

// parseFlags prints help only when asked, and otherwise fails with one line. Flags may follow the operands, as in psql.
func parseFlags(flags *flag.FlagSet, help string, args []string, operands ...string) error {
	flags.SetOutput(io.Discard)
	given := []string{"--"}
	err := flags.Parse(args)
	for err == nil && flags.NArg() > 0 {
		given = append(given, flags.Arg(0))
		err = flags.Parse(flags.Args()[1:])
	}
	if err == nil {
		err = flags.Parse(given)
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(help)
		return err
	case err == nil && flags.NArg() == len(operands):
		return nil
	case err == nil && flags.NArg() < len(operands):
		err = fmt.Errorf("%s is missing", operands[flags.NArg()])
	case err == nil:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(len(operands)))
	}
	return usageError{fmt.Errorf(`%w; try "tributary %s --help"`, err, flags.Name())}
}

const versionHelp = `Usage: tributary version

Prints the release, the version of PostgreSQL that the server reports, and what it was built with.
`

func version(args []string) error {
	if err := parseFlags(flag.NewFlagSet("version", flag.ContinueOnError), versionHelp, args); err != nil {
		return err
	}
	compatible, err := settings.Defaults().Show("server_version")
	if err != nil {
		return err
	}
	release := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		release = build.Main.Version
	}
	fmt.Printf("tributary %s, server_version %s, %s %s/%s\n", release, compatible, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return nil
}
