# shellcheck shell=bash
describe() {
    needs "$TARE_BUILD/peer_pytorch" "conda-forge's libtorch is not installed"
    echo "PyTorch $(package_version libtorch), RECORD_FUNCTION under Kineto on the CPU, stopped but not saved"
}
more_passes() { printf '%s\n' off shapes save; }
record() {
    at_most 1000000
    KINETO_LOG_LEVEL=6 "$TARE_BUILD/peer_pytorch"
}
