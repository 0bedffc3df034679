package peer

import (
	"net/netip"

	"golang.org/x/sys/unix"
)

func unixPeer(fd int) (int, error) {
	credentials, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Uid), nil
}

func tcpOwner(_, _ netip.AddrPort) (int, error) { return 0, ErrUnknown }
