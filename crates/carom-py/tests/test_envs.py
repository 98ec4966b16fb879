"""The environments, against Gymnasium's own."""

import pickle

import carom.envs
import gymnasium
import numpy as np
import pytest
from conftest import SCENES
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pytest import approx

NAMES = [f"{name}-v5" for name in ("Ant", "HalfCheetah", "Hopper", "Humanoid", "InvertedPendulum", "Walker2d")]
pytestmark = pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")


@pytest.fixture(autouse=True)
def keep_mujocos_log_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", NAMES)
def test_gymnasium_accepts_it(name):
    check_env(gymnasium.make(f"carom/{name}").unwrapped)


@pytest.mark.parametrize("name", NAMES)
def test_it_starts_as_the_original_does(name):
    own, original = gymnasium.make(f"carom/{name}"), gymnasium.make(name)
    assert (own.observation_space, own.action_space) == (original.observation_space, original.action_space)
    assert (own.unwrapped.dt, own.spec.max_episode_steps) == (original.unwrapped.dt, original.spec.max_episode_steps)
    for seed in (3, None):
        (observation, info), (expected, expected_info) = own.reset(seed=seed), original.reset(seed=seed)
        if name[0] in "AH" and len(expected) > 20:
            expected[1:5] /= np.linalg.norm(expected[1:5])
        assert observation == approx(expected, abs=2e-5)
        assert info.keys() == expected_info.keys() and all(info[key] == approx(expected_info[key]) for key in info)


@pytest.mark.parametrize("name", NAMES)
def test_the_original_gives_the_same_rewards_and_endings_for_the_same_motion(name):
    """The original's simulation is replaced by one that copies this engine's."""
    own, original = gymnasium.make(f"carom/{name}").unwrapped, gymnasium.make(name).unwrapped

    def copy_state(action=0, frames=None):
        world = own.world()
        positions = world.get("joint_positions")
        if len(positions) > original.model.nv:
            positions[3:7] = positions[[6, 3, 4, 5]]
        original.data.ctrl[:] = action
        original.set_state(positions, world.get("joint_velocities"))
        original.data.cfrc_ext[1:] = np.roll(world.get("link_wrenches"), 3, axis=1)

    original.do_simulation = copy_state
    own.action_space.seed(0)
    terminated, endings = True, 0
    for _ in range(300):
        if terminated:
            own.reset(seed=endings)
            copy_state()
        action = own.action_space.sample()
        (observation, reward, terminated, _, info), expected = own.step(action), original.step(action)
        assert observation == approx(expected[0], abs=2e-4, rel=1e-5)
        assert (reward, terminated) == (approx(expected[1], abs=1e-4), expected[2])
        assert info.keys() == expected[4].keys() and all(
            info[key] == approx(expected[4][key], abs=1e-4) for key in info
        )
        endings += terminated
    assert endings > 0 or name in ("HalfCheetah-v5", "Ant-v5")


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("name", ["InvertedPendulum-v5", "Hopper-v5", "Humanoid-v5"])
def test_the_vector_environment_gives_what_gymnasiums_would(name, mode):
    own = gymnasium.make_vec(f"carom/{name}", 3, threads=2, autoreset_mode=mode, max_episode_steps=20)
    plain = gymnasium.make_vec(f"carom/{name}", 3, "sync", {"autoreset_mode": mode}, max_episode_steps=20)
    assert isinstance(own, carom.envs.TaskVectorEnv) and own.metadata["autoreset_mode"] is mode
    assert data_equivalence(own.reset(seed=5), plain.reset(seed=5), exact=True)
    own.action_space.seed(1)
    for _ in range(70):
        actions = own.action_space.sample()
        result = own.step(actions)
        assert data_equivalence(result, plain.step(actions), exact=True)
        ended = result[2] | result[3]
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(gymnasium.error.ResetNeeded):
                own.step(actions)
            resets = [env.reset(options={"reset_mask": ended}) for env in (own, plain)]
            assert data_equivalence(*resets, exact=True)


def test_a_bad_action_changes_nothing_and_a_pickle_goes_on_alike():
    env = gymnasium.make_vec("carom/Hopper-v5", 2)
    env.reset(seed=0)
    twin = pickle.loads(pickle.dumps(env))
    for actions in (np.zeros(3), np.full((2, 3), np.nan), np.zeros((2, 3), complex)):
        with pytest.raises((carom.InvalidValueError, TypeError)):
            env.step(actions)
    assert all(data_equivalence(env.step(np.ones((2, 3))), twin.step(np.ones((2, 3))), exact=True) for _ in range(40))


class Hold(carom.envs.Task):
    file = SCENES / "arm.urdf"

    def initial_state(self, generators):
        return super().initial_state(generators) | {"goal": carom.envs.uniform(generators, 1, 1)}

    def evaluate(self, before, actions, after):
        return carom.envs.Outcome(-np.abs(after["joint_positions"][:, 0] - after["goal"][:, 0]))


def test_a_task_from_a_urdf_keeps_a_goal_for_each_episode():
    carom.envs.register("Hold-v0", Hold, max_episode_steps=3)
    check_env(gymnasium.make("Hold-v0").unwrapped)
    env = gymnasium.make_vec("Hold-v0", 2)
    assert env.single_action_space.shape == (6,), "the finger that mimics the other has no action"
    goals = [env.reset(seed=0)[0][:, -1]] + [env.step(np.zeros((2, 6)))[0][:, -1] for _ in range(4)]
    assert (goals[0] == goals[3]).all() and (goals[0] != goals[4]).all()


def test_a_picture_shows_the_robot_between_sky_and_floor():
    env = gymnasium.make("carom/Hopper-v5", render_mode="rgb_array", width=80, height=60)
    env.reset(seed=0)
    picture = env.render().astype(int)
    is_robot = picture[..., 0] > picture[..., 2] + 40
    assert picture.shape == (60, 80, 3) and is_robot[:, 35:45].any() and not is_robot[:, :20].any()


def test_a_floating_task_starts_on_its_floor_and_takes_keywords():
    env = carom.envs.TaskVectorEnv(Hold, 2, free_base=True, floor=True, timestep=0.01, max_episode_steps=-1)
    env.reset(seed=0)
    world = env.batch.world(0)
    assert world.step().worst_overlap < 1e-4 and env.dt == 0.01
    assert not env.step(np.zeros(env.action_space.shape))[3].any()
    assert world.query(exclude=world.bodies[-1:]).near(carom.Cuboid((9, 9, 1), position=(0, 0, -1))).distance < 2e-3
