package pgtest

import "syscall"

// dieWithParent covers a test that panics or is killed before it can call Stop.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGQUIT }
