package engine

import (
	"strings"

	"github.com/tributarydb/tributary/exec/notify"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// outbox is what a transaction has done with LISTEN, UNLISTEN and NOTIFY, which takes effect when it commits.
type outbox struct {
	subscriptions []func()
	messages      []notify.Message
	sent          map[notify.Message]bool
	bytes         int
}

func (s *Session) outbox() *outbox {
	tx := s.tx
	if tx.outbox == nil {
		box := &outbox{sent: map[notify.Message]bool{}}
		tx.outbox = box
		tx.OnRollback(func() { tx.outbox = nil })
		tx.OnCommit(func() {
			for _, change := range box.subscriptions {
				change()
			}
			s.engine.notifications.Publish(box.messages)
		})
	}
	return tx.outbox
}

func (s *Session) atCommit(change func()) {
	box := s.outbox()
	before := len(box.subscriptions)
	box.subscriptions = append(box.subscriptions, change)
	s.tx.OnRollback(func() { box.subscriptions = box.subscriptions[:before] })
}

func (s *Session) listen(name string) {
	if s.listener == nil {
		s.listener = s.engine.notifications.NewListener(s.client.Notify)
	}
	s.atCommit(func() { s.listener.Listen(notify.Channel{Database: s.database.OID, Name: name}) })
}

// unlisten leaves a channel, or all if name is empty.
func (s *Session) unlisten(name string) {
	if s.listener != nil {
		s.atCommit(func() { s.listener.Unlisten(name) })
	}
}

// Notify implements syscat.Session.
func (s *Session) Notify(channel, payload string) error {
	const maxChannel, maxPayload = 63, 7999
	m := notify.Message{
		Channel: notify.Channel{Database: s.database.OID, Name: strings.Clone(channel)},
		Sender:  s.owner.PID,
		Payload: strings.Clone(payload),
	}
	box := s.outbox()
	switch {
	case channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > maxChannel:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(payload) > maxPayload:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	case box.sent[m]:
		return nil
	case box.bytes >= notify.QueueBytes || s.engine.notifications.Full(m.Channel):
		return pgerr.New(pgerr.ProgramLimitExceeded, "too many notifications in the NOTIFY queue")
	}
	box.messages, box.sent[m], box.bytes = append(box.messages, m), true, box.bytes+m.Size()
	s.tx.OnRollback(func() {
		box.messages, box.bytes = box.messages[:len(box.messages)-1], box.bytes-m.Size()
		delete(box.sent, m)
	})
	return nil
}

// Channels implements syscat.Session.
func (s *Session) Channels() (names []string) {
	if s.listener != nil {
		for _, channel := range s.listener.Channels() {
			names = append(names, channel.Name)
		}
	}
	return names
}
