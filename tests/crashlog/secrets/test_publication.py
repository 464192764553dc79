import pytest

from crashlog.model import Analysis
from crashlog.secrets import PrivateWords, for_publication, private_words

PRIVATE = [
    ("/data/jdoe/run/train.py", "jdoe"),
    ("/lustre/scratch/jdoe/x.py failed for jdoe", "jdoe"),
    ("/gpfs/fs1/osprey_lab/JaneDoe/x.py", "osprey|JaneDoe"),
    ("/mnt/nfs/jdoe/x.py: run jdoe-exp1", "jdoe"),
    ('/home/alice/x.py\nFATAL: role "alice" is locked; Alice, alice_runs, \\nalice', "lice"),
    ('/home/max/x.py\nrole "max" is locked', "max"),
    ("lost dgx-a100-07.cs.example.edu, then dgx-a100-12", "dgx|example"),
    ("HTTPSConnectionPool(host='vault.osprey.io', port=443) https://git.osprey.dev/x", "osprey"),
    ("cannot resolve db.prod.internal or feast.ml.svc.cluster.local", "prod|feast"),
    ("tcp://trainer-head:29500 and kestrel.physics.ox.ac.uk", "trainer|kestrel"),
    ("SLURM_JOB_NODELIST=kestrel[01-04]\nkestrel03 is down", "kestrel"),
    ("uid=1000(jdoe) can't write to ~jdoe/osprey/out/x", "jdoe|osprey"),
    (r"D:\osprey\plans\train.py and file:///srv/osprey/x", "osprey"),
]
UNCHANGED = [
    "https://huggingface.co/meta-llama/Llama-2-7b/resolve/main/config.json, see https://pytorch.org/docs/stable/x.html",
    "/usr/local/lib/python3.11/dist-packages/torch/nn/modules/module.py /dev/shm/nccl-1 POST /v1/chat/completions",
    "/opt/conda/lib/python3.10/site-packages/vllm/worker/model_runner.py /data/models/Llama-2-7b-hf/config.json",
    "java.net.SocketException tensorflow.python.io self.model.net threading.local train.sh libc.so.6 layer1.0.net",
    "12.5 tokens/s 3/10 [00:01<00:02] NET/IB/0 role 'assistant' user=args.user",
]


@pytest.mark.parametrize(("text", "private"), PRIVATE)
def test_users_hosts_and_private_folders_do_not_leave(text, private):
    public = for_publication(text)
    assert not any(word in public for word in private.split("|")), public
    assert for_publication(public) == public


@pytest.mark.parametrize("text", UNCHANGED)
def test_what_tells_the_crash_leaves_as_it_is(text):
    assert for_publication(text) == text


@pytest.mark.parametrize(
    ("path", "cut"),
    [
        ("/x/osprey/env/lib/python3.11/site-packages/peft/a.py", "/.../env/lib/python3.11/site-packages/peft/a.py"),
        ("/home/jdoe/osprey/src/train.py:12", "/home/.../src/train.py:12"),
        ("/tmp/osprey/checkpoint-500/model.bin", "/tmp/.../checkpoint-500/model.bin"),
    ],
)
def test_a_path_keeps_its_disk_and_its_telling_end(path, cut):
    assert for_publication(f"at {path}") == f"at {cut}"


def learned(*chunks):
    words = PrivateWords()
    assert list(words.watch(chunks)) == list(chunks)
    return words.names([])


def test_a_name_from_elsewhere_in_the_job_is_masked():
    names = learned(b"at /home/ubuntu/a.py\n" * 500 + b"cwd /home/jdoe/job\n", b"HOSTNAME=kestrel\n")
    job = Analysis("crashed", names=names)
    assert for_publication("kestrel refused jdoe", job) == "host1 refused user1"


def test_past_the_start_of_a_long_job_names_come_from_its_excerpts(monkeypatch):
    monkeypatch.setattr(private_words, "START_BYTES", 5)
    words = PrivateWords()
    list(words.watch([b"step 1\n", b"/home/unread/x\n"]))
    words.read_excerpts([b"/home/jdoe/x"])
    assert words.names([]) == {"jdoe": "user"}
