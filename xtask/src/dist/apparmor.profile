# Ubuntu lets only a program with a profile use a user namespace, which KingSentry's sandbox needs
# for its stronger tier. This profile restricts nothing.

abi <abi/4.0>,
include <tunables/global>

profile kingsentry /usr/bin/clawsentry flags=(unconfined) {
  userns,

  include if exists <local/kingsentry>
}
