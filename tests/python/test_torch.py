"""`--torch`, against PyTorch's own profiler. ci/peers.sh runs these."""

import unittest
from collections import Counter
from importlib.util import find_spec

from profiled import MODES, ProfiledTest
from tare._build import TORCH_VERSION

TRAINING = """
    import contextlib, sys, torch
    from torch import nn
    torch.manual_seed(0)
    model = nn.Sequential(nn.Embedding(50, 16), nn.TransformerEncoderLayer(16, 2, 32, batch_first=True), nn.Linear(16, 50))
    optimizer = torch.optim.Adam(model.parameters())
    batches = [torch.randint(50, (size, 6)) for size in (2, 3, 2)]
    theirs = torch.profiler.profile(record_shapes=True)
    with theirs if "theirs" in sys.argv else contextlib.nullcontext():
        for batch in batches:
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(batch).flatten(0, 1), batch.flatten()).backward()
            optimizer.step()
    if "theirs" in sys.argv: theirs.export_chrome_trace("theirs.json")
    """
SET_UP = TRAINING.replace("for batch in batches:", "for batch in []:")


HAS_TORCH = TORCH_VERSION and find_spec("torch")


@unittest.skipIf(HAS_TORCH, "this build has PyTorch")
class WithoutTorch(ProfiledTest):
    def test_the_flag_is_refused_with_the_cause(self):
        self.assertRegex(self.profile("", "--torch", status=2).stderr, "has no PyTorch|was built without PyTorch")


@unittest.skipUnless(HAS_TORCH, "this build has no PyTorch")
class Operators(ProfiledTest):
    def shapes(self, trace="run.tare"):
        rows = self.summary("--group-by", "shape", trace=trace)["rows"]
        return Counter({(row["name"], row["shape"]): row["calls"] for row in rows})

    def test_counts_and_shapes_are_those_of_torch_profiler_in_each_mode(self):
        self.profile(SET_UP, "--torch", "--no-functions")
        set_up = self.shapes()
        self.write(TRAINING)
        self.python("app.py", "theirs")
        theirs = self.shapes("theirs.json")
        del theirs["PyTorch Profiler (0)", ""]
        self.assertGreater(theirs.total(), 2000)
        for mode in MODES:
            self.profile(TRAINING, "--torch", "--no-functions", TARE_MODE=mode)
            self.assertEqual(self.shapes() - set_up, theirs)
            self.assert_balanced()

    def test_operators_nest_in_the_functions_that_ran_them(self):
        for mode in MODES:
            self.profile(TRAINING, "--torch", TARE_MODE=mode)
            ending = "Sequential.forward/Module._wrapped_call_impl/Module._call_impl/Linear.forward/torch._C._nn.linear/aten::linear/aten::addmm"
            self.assertEqual(sum(calls for path, calls in self.paths().items() if path.endswith(ending)), 3)
            self.assert_balanced()

    def test_a_backward_node_is_linked_to_its_forward_operator(self):
        self.profile("import torch\nx = torch.ones(2, requires_grad=True)\nx.sin().exp().sum().backward()", "--torch")
        events = self.events()
        name_at = {event["ts"]: event["name"] for event in events if event["ph"] == "X"}
        ends = {(event["id"], event["ph"]): name_at[event["ts"]] for event in events if event.get("cat") == "fwdbwd"}
        links = {name: ends[number, "s"] for (number, phase), name in ends.items() if phase == "f"}
        self.assertEqual(links, {"SinBackward0": "aten::sin", "ExpBackward0": "aten::exp", "SumBackward0": "aten::sum"})

    def test_an_annotation_beside_the_hook_is_an_asynchronous_span(self):
        self.profile('import torch\nwith torch.profiler.record_function("block"): torch.ones(1)', "--torch")
        self.assertEqual([event["name"] for event in self.events() if event["ph"] == "b"], ["block"])
        self.assert_balanced()

    def test_unusual_tensors_run_as_they_do_without_tare(self):
        source = """
            import torch
            from torch._subclasses import FakeTensorMode
            from torch.fx.experimental.symbolic_shapes import ShapeEnv
            dense = torch.eye(3)
            for tensor in (dense.to_sparse(), dense.to_sparse_csr(), dense.to("meta"), dense.to_mkldnn(),
                           torch.quantize_per_tensor(dense, 1.0, 0, torch.qint8), torch.nested.nested_tensor([dense, dense[:1]]),
                           FakeTensorMode(shape_env=ShapeEnv()).from_tensor(dense)):
                tensor.clone()
            """
        for mode in MODES:
            self.assertNotIn(
                "Exception in RecordFunction", self.profile(source, "--torch", "--no-functions", TARE_MODE=mode).stderr
            )
            self.assertGreaterEqual(self.calls()["aten::clone"], 7)
            self.assert_balanced()

    def test_the_program_sets_pytorchs_environment_first_and_its_workers_are_recorded(self):
        source = """
            import os
            os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
            import torch
            def collate(items): return torch.stack(items).cosh()
            if __name__ == "__main__":
                print(torch.get_num_threads())
                for method in ("fork", "spawn"):
                    list(torch.utils.data.DataLoader(torch.ones(4, 2), num_workers=1, collate_fn=collate, multiprocessing_context=method))
            """
        self.assertEqual(self.profile(source, "--torch", "--no-functions").stdout, "1\n")
        self.assertEqual(
            sorted(self.calls(path.name)["aten::cosh"] for path in self.folder.glob("run*.tare")), [0, 4, 4]
        )
