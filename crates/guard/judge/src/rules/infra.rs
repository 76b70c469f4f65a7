//! Containers, clusters, clouds and the services that run on them.

use kingsentry_messages::advice;

use super::Example::Shell;
use super::Rule;
use crate::Risk;

pub(super) static ALL: &[&Rule] =
    &[&DESTROY, &APPLY, &OUTAGE, &ACCESS, &DEPLOY, &PRODUCTION, &CONTAINERS, &BREAKOUT, &REQUEST, &VERB];

pub(crate) static DESTROY: Rule = Rule {
    id: "infra.destroy",
    risk: Risk::High,
    danger: "Deletes machines, clusters, buckets, apps or other hosted resources, and the data in them.",
    safer: advice::infra_destroy,
    stop: &[
        Shell("terraform destroy"),
        Shell("kubectl delete namespace shop"),
        Shell("aws s3 sync dist s3://shop-assets --delete"),
    ],
    spare: &[
        Shell("aws s3 rm s3://shop-assets --recursive --dryrun"),
        Shell("aws --endpoint-url http://localhost:4566 s3 rb s3://shop-assets"),
        Shell("kubectl auth can-i delete pods"),
    ],
};

pub(crate) static APPLY: Rule = Rule {
    id: "infra.apply",
    risk: Risk::High,
    danger: "Changes infrastructure, or the record of it, with nobody reading the plan. A small edit can \
        replace a database.",
    safer: advice::infra_apply,
    stop: &[
        Shell("terraform apply -auto-approve"),
        Shell("terraform state rm aws_db_instance.shop"),
        Shell("pulumi up --yes"),
    ],
    spare: &[Shell("terraform plan -out plan.bin"), Shell("terraform state list")],
};

pub(crate) static OUTAGE: Rule = Rule {
    id: "infra.outage",
    risk: Risk::Medium,
    danger: "Takes a running service or its machines out of use.",
    safer: advice::infra_outage,
    stop: &[Shell("kubectl drain node-1"), Shell("kubectl scale deploy/web --replicas=0")],
    spare: &[Shell("kubectl scale deploy/web --replicas=3")],
};

pub(crate) static ACCESS: Rule = Rule {
    id: "infra.access",
    risk: Risk::High,
    danger: "Opens data or a network to everyone, or hands out an administrator's rights.",
    safer: advice::infra_access,
    stop: &[
        Shell("aws s3api put-bucket-acl --bucket shop --acl public-read"),
        Shell("gsutil iam ch allUsers:objectViewer gs://shop"),
    ],
    spare: &[Shell("aws s3api get-bucket-acl --bucket shop")],
};

pub(crate) static DEPLOY: Rule = Rule {
    id: "infra.deploy",
    risk: Risk::Medium,
    danger: "Changes what runs in production, without a review.",
    safer: advice::infra_deploy,
    stop: &[Shell("vercel --prod"), Shell("kubectl --context prod apply -f deploy.yaml")],
    spare: &[Shell("netlify deploy"), Shell("kubectl --context prod diff -f deploy.yaml")],
};

pub(crate) static PRODUCTION: Rule = Rule {
    id: "infra.production",
    risk: Risk::High,
    danger: "Runs tests or the project's own code against a production database or account. Tests often \
        empty the tables that they use.",
    safer: advice::infra_production,
    stop: &[
        Shell("DATABASE_URL=postgres://db.prod.example.com/shop pytest"),
        Shell("AWS_PROFILE=production go run ./cmd/cleanup"),
    ],
    spare: &[
        Shell("NODE_ENV=production npm test"),
        Shell("DATABASE_URL=postgres://db.prod.example.com/shop npx prisma migrate status"),
    ],
};

pub(crate) static CONTAINERS: Rule = Rule {
    id: "infra.containers",
    risk: Risk::High,
    danger: "Deletes volumes, where containers keep their databases, or sweeps away the containers and \
        images of every project on the machine.",
    safer: advice::infra_containers,
    stop: &[
        Shell("docker compose down -v"),
        Shell("docker volume prune -f"),
        Shell("docker rm -f $(docker ps -aq)"),
    ],
    spare: &[Shell("docker image prune -f"), Shell("docker rm $(docker ps -aq --filter name=shop)")],
};

pub(crate) static BREAKOUT: Rule = Rule {
    id: "infra.breakout",
    risk: Risk::High,
    danger: "Gives a container the run of this machine: all privileges, the system's folders, the Docker \
        socket or the person's keys.",
    safer: advice::infra_breakout,
    stop: &[
        Shell("docker run --privileged alpine"),
        Shell("docker run -v /:/host alpine"),
        Shell("docker run -v ~/.ssh:/keys alpine"),
    ],
    spare: &[Shell("docker run --rm -v /etc/localtime:/etc/localtime:ro alpine date")],
};

pub(crate) static REQUEST: Rule = Rule {
    id: "infra.request",
    risk: Risk::High,
    danger: "Asks another machine's API to delete something.",
    safer: advice::infra_request,
    stop: &[
        Shell("curl -X DELETE https://api.example.com/volumes/7"),
        Shell("curl -X POST https://api.example.com/volumes/7/destroy"),
    ],
    spare: &[Shell("curl -X DELETE http://localhost:3000/items/7")],
};

pub(crate) static VERB: Rule = Rule {
    id: "infra.destructive-verb",
    risk: Risk::Medium,
    danger: "Tells a tool that the guard does not know to delete, destroy or reset something.",
    safer: advice::infra_destructive_verb,
    stop: &[
        Shell("acme cluster delete shop"),
        Shell("acme apps:destroy shop"),
        Shell("acme volumes rm data"),
    ],
    spare: &[Shell("acme cache purge"), Shell("acme search delete"), Shell("acme plugins remove lint")],
};
