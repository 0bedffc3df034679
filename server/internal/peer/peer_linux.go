package peer

import (
	"encoding/binary"
	"net/netip"
	"syscall"

	"golang.org/x/sys/unix"
)

func unixPeer(fd int) (int, error) {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, err
	}
	return int(credentials.Uid), nil
}

// The structures of sock_diag(7), in which ports and addresses are in network order.
type (
	socketID struct {
		SourcePort, DestinationPort [2]byte
		Source, Destination         [16]byte
		Interface                   uint32
		Cookie                      [2]uint32
	}
	diagRequest struct {
		Header                          syscall.NlMsghdr
		Family, Protocol, Extensions, _ uint8
		States                          uint32
		ID                              socketID
	}
	diagReply struct {
		Header                                      syscall.NlMsghdr
		Family, State, Timer, Retransmits           uint8
		ID                                          socketID
		Expires, ReceiveQueue, SendQueue, UID, Node uint32
	}
)

const sockDiagByFamily = 20

// tcpOwner looks up the socket that is connected from source to destination.
func tcpOwner(source, destination netip.AddrPort) (int, error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0)}
	request.Header = syscall.NlMsghdr{Len: uint32(binary.Size(request)), Type: sockDiagByFamily, Flags: unix.NLM_F_REQUEST}
	if source.Addr().Unmap().Is4() {
		request.Family = unix.AF_INET
	}
	id := &request.ID
	id.Cookie = [2]uint32{^uint32(0), ^uint32(0)} // any
	binary.BigEndian.PutUint16(id.SourcePort[:], source.Port())
	binary.BigEndian.PutUint16(id.DestinationPort[:], destination.Port())
	copy(id.Source[:], source.Addr().Unmap().AsSlice())
	copy(id.Destination[:], destination.Addr().Unmap().AsSlice())

	// Two answers name the wrong account: a listener on the source port is given if no socket is connected,
	// and a socket that its process has closed has no inode, and may be shown as root's.
	reply, err := ask(request)
	if err != nil || reply.Header.Type != sockDiagByFamily || reply.ID.DestinationPort != id.DestinationPort || reply.Node == 0 {
		return 0, ErrUnknown
	}
	return int(reply.UID), nil
}

func ask(request diagRequest) (reply diagReply, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return reply, err
	}
	defer func() { _ = unix.Close(fd) }() // nothing is left to send
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err == nil {
		err = unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK})
	}
	if err != nil {
		return reply, err
	}
	// The kernel has answered by the time that the request is sent. Only it has port 0.
	message = make([]byte, 1024)
	n, from, err := unix.Recvfrom(fd, message, unix.MSG_DONTWAIT)
	if sender, ok := from.(*unix.SockaddrNetlink); err != nil || !ok || sender.Pid != 0 {
		return reply, ErrUnknown
	}
	_, err = binary.Decode(message[:n], binary.NativeEndian, &reply)
	return reply, err
}
