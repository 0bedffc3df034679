package launch

import (
	"context"
	"flag"
	"fmt"

	"github.com/tributarydb/tributary/exec/engine"
)

const checkHelp = `Usage: tributary check [-D DIR]

Verifies the data directory of a server that is stopped: its logs, the checksum of every block,
every page, that every row is in its indexes, and that unique indexes have no duplicates.
It changes nothing. It names each file, table and index that is damaged, and then exits with 1.

  -D DIR              the data directory (default ./tributary-data)
`

func check(ctx context.Context, args []string) error {
	flags := flag.NewFlagSet("check", flag.ContinueOnError)
	dir := flags.String("D", "./tributary-data", "")
	if err := parseFlags(flags, checkHelp, args); err != nil {
		return err
	}
	damaged := false
	err := engine.Check(ctx, *dir, func(damage error) {
		damaged = true
		fmt.Println(damage)
	})
	if err != nil {
		return err
	} else if damaged {
		return fmt.Errorf("data directory %s is damaged", *dir)
	}
	_, err = fmt.Println("No damage was found in", *dir)
	return err
}
