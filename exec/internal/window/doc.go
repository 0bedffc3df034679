// Package window has the operator of window functions. It holds one partition at a time, on disk if that is large.
package window
