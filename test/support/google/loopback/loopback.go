// Package loopback runs the Pub/Sub servers of the tests and benchmarks, in the way that go.js expects.
package loopback

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"

	pb "google.golang.org/genproto/googleapis/pubsub/v1"
	"google.golang.org/grpc"
)

// The largest request that Pub/Sub accepts.
const maxRequestBytes = 10_000_000

// ServePubSub serves Pub/Sub's gRPC API on a free port, and returns the address.
func ServePubSub(publisher pb.PublisherServer, subscriber pb.SubscriberServer) net.Addr {
	server := grpc.NewServer(grpc.MaxRecvMsgSize(maxRequestBytes))
	pb.RegisterPublisherServer(server, publisher)
	pb.RegisterSubscriberServer(server, subscriber)
	listener := listen()
	go server.Serve(listener)
	return listener.Addr()
}

// ServeHTTP serves the handler on a free port, and returns the address.
func ServeHTTP(handler http.HandlerFunc) net.Addr {
	listener := listen()
	go http.Serve(listener, handler)
	return listener.Addr()
}

// AnnounceAndWait prints the addresses on one line, and returns when stdin closes.
func AnnounceAndWait(addresses ...any) {
	fmt.Println(addresses...)
	io.Copy(io.Discard, os.Stdin)
}

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	return listener
}
