package storeurl

import (
	"io"
	"net/url"

	"github.com/firn/firn/engine/store/kubestore"
)

const kubernetesForm = "kubernetes:// or kubernetes://NAMESPACE in a pod, and kubernetes://NAMESPACE?server=URL&token-file=FILE&ca-file=FILE outside one"

func openKubernetes(u *url.URL) (Store, error) {
	if u.User != nil || u.Port() != "" || (u.Path != "" && u.Path != "/") {
		return Store{}, badURL("a Kubernetes store is " + kubernetesForm)
	}
	config := kubestore.Config{Namespace: u.Host}
	fields := map[string]*string{"server": &config.Server, "token-file": &config.TokenFile, "ca-file": &config.CAFile}
	for name, values := range u.Query() {
		// An empty server, from a variable that was not set, would mean the pod's own cluster.
		if fields[name] == nil || len(values) != 1 || values[0] == "" {
			return Store{}, badURL("a setting is unknown, empty or repeated; a Kubernetes store is " + kubernetesForm)
		}
		*fields[name] = values[0]
	}
	s, err := kubestore.New(config)
	if err != nil {
		return Store{}, badURL(err.Error() + "; the URL is " + kubernetesForm)
	}
	return Store{Leases: s, closers: []io.Closer{s}}, nil
}
