// Package window has the operator of window functions. It holds one partition at a time.
package window
