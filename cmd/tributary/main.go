// Command tributary runs a Tributary server, or a demonstration of one.
package main

import (
	"github.com/tributarydb/tributary/cmd/launch"
	"github.com/tributarydb/tributary/server/testbed"
)

func main() { launch.Main(testbed.Extensions{}) }
