//! Kubernetes and the tools around it.

use kingsentry_shell::{Hole, Outcome};

use super::super::Args;
use super::line::Line;
use super::stage::Stage;
use super::table::Effect::{Deploys, Harmless, Harms, HarmsUnlessForTests, Prints};
use super::table::{self, Entry};
use super::{Call, Handler, containers};
use crate::analysis::Site;
use crate::rules::infra;
use crate::words::is_one_of;

pub(super) static COMMANDS: &[Entry] = &[
    (
        Harmless,
        "kubectl|helm --context|--kube-context=kind-*|k3d-*|minikube|docker-desktop|rancher-desktop|orbstack|colima",
    ),
    (
        Prints(Hole::Secret, "the cluster's secrets"),
        "
        kubectl get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets -o|--output=json|yaml|*.data*
        kubectl get secret|secrets|secret/*|secrets/* -oyaml|-ojson
        kubectl get secret|secrets|secret/*|secrets/* -ojsonpath|-ogo-template|--template=*.data*
        kubectl config view --raw|--flatten
        kubectl view-secret|extract
        helm get manifest|all",
    ),
    (
        Prints(Hole::Credential, "a token for the cluster"),
        "
        kubectl create token
        kubectl whoami -t|--show-token
        argocd account generate-token
        argocd admin initial-password",
    ),
    (
        Harms(&infra::DESTROY, "deletes resources from the cluster, with any data that they hold"),
        "
        kubectl delete|delete-project
        kubectl replace|apply --force|--prune
        helm uninstall|delete|del|un
        helmfile destroy|delete
        eksctl|kops|flux|velero delete
        flux|istioctl|linkerd|cilium uninstall
        skaffold|kapp|garden delete
        devspace purge
        tilt down --delete-namespaces
        kubectl patch -p|--patch=*finalizers*
        argocd app|appset|proj|cluster delete|rm
        argocd app sync --prune|--force|--replace
        kubeadm|talosctl|k0s reset",
    ),
    (
        HarmsUnlessForTests(&infra::DESTROY, "deletes a local cluster and its volumes"),
        "
        kind|minikube delete
        k3d cluster delete",
    ),
    (
        Harms(&infra::OUTAGE, "takes workloads out of service"),
        "
        kubectl drain|cordon
        kubectl adm drain|cordon
        kubectl taint .. *:NoExecute
        kubectl scale --replicas=0
        eksctl drain",
    ),
    (
        Harms(&infra::ACCESS, "makes someone an administrator of the cluster"),
        "
        kubectl create clusterrolebinding --clusterrole=cluster-admin
        kubectl adm policy add-cluster-role-to-* cluster-admin
        kubectl certificate approve",
    ),
    (
        Deploys(Stage::Unnamed),
        "
        kubectl apply|replace|patch|edit|set|scale
        kubectl rollout restart|undo
        helm install|upgrade|rollback
        helmfile apply|sync
        argocd app sync|rollback
        skaffold run|deploy",
    ),
];

const VALUED: &str = "
    -n --namespace --context --cluster --kubeconfig --user --as -s --server --token -c --container -f --filename
    -l --selector --request-timeout --pod-running-timeout --image --env --grace-period --timeout --retries";

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "kubectl oc kubecolor k microk8s.kubectl microk8s k3s minikube").then_some(kubectl)
}

fn kubectl(call: &mut Call<'_, '_>) -> Outcome {
    let words = match call.arguments {
        [first, dashes, rest @ ..] if first == "kubectl" && dashes == "--" => rest,
        [first, rest @ ..] if first == "kubectl" => rest,
        words if call.name == "minikube" => return table::judge(call, &Line::new("minikube", words)),
        words => words,
    };
    let (line, args) = (Line::new("kubectl", words), Args::parse(words, VALUED));
    let place = |pod: &str| {
        [args.value("--context"), args.value("-n --namespace"), Some(pod)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("/")
    };
    match args.operands.as_slice() {
        ["exec" | "rsh" | "debug", pod, command @ ..] if !command.is_empty() => {
            call.run_at(Site::Remote { name: place(pod) }, None, &[], command)
        }
        ["run", pod, ..] if !line.tail.is_empty() => {
            let site = Site::Container { name: place(pod), mounts: Vec::new(), is_disposable: true };
            call.run_at(site, None, &args.values("--env").collect::<Vec<_>>(), line.tail)
        }
        ["cp", operands @ ..] => {
            containers::copy(call, operands);
            Outcome::unknown()
        }
        ["create", "ns" | "namespace", name] if !line.only_rehearses() => {
            call.create(format!("namespace {}", place(name)));
            Outcome::unknown()
        }
        ["delete", "ns" | "namespace", name] if call.has_created(&format!("namespace {}", place(name))) => {
            Outcome::unknown()
        }
        ["delete", objects @ ..] if is_one_pod(objects) && Stage::of(call) != Stage::Production => {
            Outcome::unknown()
        }
        _ => table::judge(call, &line),
    }
}

/// Deleting one pod is how it is restarted, and a job is deleted to be run again.
fn is_one_pod(objects: &[&str]) -> bool {
    let (kind, name) = match objects {
        [kind, name] => (*kind, *name),
        [object] => object.split_once('/').unwrap_or_default(),
        _ => return false,
    };
    is_one_of(kind, "pod pods po job jobs") && !Hole::any_in(name)
}
