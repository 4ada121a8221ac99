//! Runs a kernel on the simulator, and notes its variables wherever it says `stop!()`.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};

use sim_events::{
    At, Buffer, Class, Event, LaneState, LaunchView, Listener, Needs, OPTIMISED_AWAY, Observed,
    Observer, Register, RegisterFile, Space, Watch,
};
use simulator::memory::{Kind, Pool};
use simulator::{Card, Launch, Limits, Settings, Shape, Simulator};

/// A stop is a fence, which the optimiser keeps, and which uses no variable.
pub const STOP: &str =
    "#[allow(unused_macros)] macro_rules! stop { () => { cuda_std::thread::device_fence() } }";
pub const THREADS: u32 = 8;

/// What one thread has at one stop: each variable's name and value.
pub type Stop = Vec<(String, String)>;

#[derive(Default)]
pub struct Seen {
    /// By thread.
    pub stops: HashMap<u32, Vec<Stop>>,
    /// Those that were accessed.
    pub buffers: Vec<Buffer>,
}

struct Stepper(Sender<Seen>);

struct Stepping<'a> {
    launch: &'a dyn LaunchView,
    done: Sender<Seen>,
    seen: Seen,
    /// By lane and address.
    local_bytes: HashMap<(usize, u64), u8>,
}

struct Lane<'a>(usize, &'a dyn RegisterFile, &'a HashMap<(usize, u64), u8>);

impl LaneState for Lane<'_> {
    fn register(&self, register: Register) -> Option<u64> {
        Some(self.1.get(register, self.0))
    }

    fn memory(&self, address: u64, bytes: u32) -> Option<u64> {
        let mut addresses = (address..address + u64::from(bytes)).rev();
        addresses.try_fold(0, |word, at| {
            Some(word << 8 | u64::from(*self.2.get(&(self.0, at))?))
        })
    }
}

impl Observer for Stepper {
    fn watch<'a>(&'a mut self, launch: &'a dyn LaunchView) -> Box<dyn Watch + 'a> {
        Box::new(Stepping {
            launch,
            done: self.0.clone(),
            seen: Seen::default(),
            local_bytes: HashMap::new(),
        })
    }
}

impl Watch for Stepping<'_> {
    fn needs(&self) -> Needs {
        Needs {
            instructions: true,
            one_core: true,
            ..Needs::default()
        }
    }

    fn listeners(&mut self, _: usize) -> Vec<&mut dyn Listener> {
        vec![self]
    }

    fn finish(self: Box<Self>, _: &mut Observed) {
        self.done.send(self.seen).unwrap();
    }
}

impl Listener for Stepping<'_> {
    fn hear(&mut self, at: &At, event: &Event<'_>) {
        for lane in (0..THREADS as usize).filter(|&lane| at.lanes.contains(lane)) {
            match event {
                Event::Instruction {
                    instruction,
                    registers,
                    ..
                } if instruction.class == Class::Fence => {
                    let state = Lane(lane, *registers, &self.local_bytes);
                    let variables = self.launch.variables_at(at.routine, at.pc);
                    let stop = variables.iter().map(|it| {
                        let value = it.show(&state).unwrap_or(OPTIMISED_AWAY.into());
                        (it.local.name.clone(), value)
                    });
                    let stops = self.seen.stops.entry(lane as u32).or_default();
                    stops.push(stop.collect());
                }
                Event::Access(access) if access.space == Space::Local => {
                    let Some(written) = access.written else {
                        continue;
                    };
                    let bytes = written.of(lane).to_le_bytes();
                    let places = (access.addresses[lane]..).map(|address| (lane, address));
                    (self.local_bytes).extend(places.zip(bytes).take(access.bytes as usize));
                }
                Event::Access(access) => {
                    let address = access.addresses[lane];
                    if !self.seen.buffers.iter().any(|it| it.contains(address)) {
                        self.seen.buffers.extend(self.launch.buffer_at(address));
                    }
                }
                _ => {}
            }
        }
    }
}

/// The kernel takes `(data: &[f32], out: *mut f32, n: u32)`, and `data[i]` is `i` up to 63.
pub fn run(ptx: &str, n: u32) -> Seen {
    let (done, seen) = mpsc::channel();
    let observers: Vec<Box<dyn Observer>> = vec![Box::new(Stepper(done))];
    let mut simulator = Simulator::new(Card::default(), Settings::default(), observers);
    let pool = Pool::new(1 << 24);
    let module = sim_loader::load(&simulator, &[ptx], &pool).unwrap();
    let [data, out] =
        [(); 2].map(|()| (simulator.memory().allocate(256, Kind::Device, &pool)).unwrap());
    // SAFETY: the allocation has this many aligned numbers, and no kernel is running.
    unsafe { *data.host().cast() = std::array::from_fn::<f32, 64, _>(|i| i as f32) };
    let words = [data.start, 64, out.start, n.into()].map(u64::to_le_bytes);
    let report = simulator.launch(&Launch {
        module: &module,
        kernel: &module.kernels()[0],
        shape: Shape {
            grid: [1, 1, 1],
            block: [THREADS, 1, 1],
            dynamic_shared_bytes: 256,
        },
        arguments: &words.as_flattened()[..28],
        textures: &HashMap::new(),
        heap: &pool,
        grid_workspace: None,
        foreign: &[],
        limits: Limits::default(),
    });
    assert_eq!(report.unwrap().fault, None);
    seen.recv().unwrap()
}
