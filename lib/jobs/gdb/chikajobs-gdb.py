"""The gdb commands `chika jobs` and `chika backtrace`. Load them with `source`.

They only read memory, so they work on a core file. The library tells them its layout (diagnostics/debugger_layout.cpp),
so they need no debugging information.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Iterator, Optional

import gdb
import gdb.unwinder

FORMAT = 2
MOST_NAMES = 4
# By target, and last for a job that was sent to a thread.
READY = ["ready", "ready for the main thread", "ready", "ready for a background thread", "ready for an attached thread"]
# By role. An outside thread's context has no thread.
THREADS = ["the main thread", "worker {}", "background thread {}", "attached thread {}", "an outside thread"]
# Those at the top of a parked stack are always the same, and are left out.
SCHEDULER_FRAME = r"#\d+ +(0x\w+ in )?chika::jobs::(detail|platform)::"


def read(address: int, size: int = 8) -> int:
    return int.from_bytes(bytes(gdb.selected_inferior().read_memory(address, size)), "little")


def read_text(address: int) -> str:
    text = gdb.Value(address).cast(gdb.lookup_type("char").pointer())
    return str(text.string("utf-8", "replace"))


def address_of(symbol: str) -> int:
    try:
        with gdb.with_parameter("language", "c"):
            return int(gdb.parse_and_eval(f"(unsigned long long)&{symbol}"))
    except gdb.error as error:
        raise gdb.GdbError(f"There is no symbol {symbol}: chika::jobs is not loaded, or was stripped.") from error


class Library:
    """The layout of its structures, and its names."""

    def __init__(self) -> None:
        if not gdb.selected_inferior().threads():
            raise gdb.GdbError("There is no process or core file.")
        self.root = address_of("chika_debugger")
        self.names = address_of("chika_debugger_names")
        self.layout: dict[str, int] = {}
        fact = read(self.root)
        while read(fact) != 0:
            self.layout[read_text(read(fact))] = read(fact + 8)
            fact += 16
        if self.layout["format"] != FORMAT:
            raise gdb.GdbError("This script is for another version of chika::jobs. Use the one installed with it.")

    def field(self, address: int, name: str, size: int = 8) -> int:
        return read(address + self.layout[name], size)

    def chain(self, address: int, link: str) -> Iterator[int]:
        seen = set()  # a process may be stopped halfway through changing a list
        while address != 0 and address not in seen:
            seen.add(address)
            yield address
            address = self.field(address, link)

    def name(self, number: int) -> str:
        if read(self.names) == 0:
            return '"(unnamed)"'
        page, node = divmod(number, read(self.names + 8))
        entry = read(read(self.names) + 8 * page) + node * read(self.names + 16)
        return json.dumps(read_text(read(entry + 8)), ensure_ascii=False)

    def systems(self) -> list["System"]:
        holders = self.chain(read(read(self.root + 8)), "RuntimeHolder.m_nextListener")
        runtimes = [self.field(holder, "RuntimeHolder.m_counted") for holder in holders]
        systems = [System(self, runtime) for runtime in reversed(runtimes) if runtime != 0]
        if not systems:
            raise gdb.GdbError("No job system is running.")
        return systems


@dataclass
class Job:
    """An unfinished one. Its bits are those of StartState, EndState and Traits."""

    index: int
    name: str
    start: int
    end: int
    traits: int
    parent: int

    def __str__(self) -> str:
        return f"{self.name} #{self.index}"


@dataclass
class ParkedStack:
    thread: str
    jobs: list[Job]  # innermost first
    reason: str
    stack_pointer: int


def listed(jobs: list[Job]) -> str:
    more = f" and {len(jobs) - MOST_NAMES} more" if len(jobs) > MOST_NAMES else ""
    return ", ".join(map(str, jobs[:MOST_NAMES])) + more


class System:
    def __init__(self, library: Library, runtime: int) -> None:
        self.library = library
        self.runtime = runtime
        self.first_slot = library.field(runtime + library.layout["Runtime.m_slots.m_exact"], "FreeSlots.m_first")
        self.jobs: dict[int, Job] = {}
        self.unreleased = 0
        for pool in ("m_exact", "m_growing"):
            self.read_slots(runtime + library.layout["Runtime.m_slots." + pool])

    def index_of(self, slot: int) -> int:
        return (slot - self.first_slot) // self.library.layout["Slot"]

    def read_slots(self, pool: int) -> None:
        field, size = self.library.field, self.library.layout["Slot"]
        first = field(pool, "FreeSlots.m_first")
        for slot in range(first, first + size * field(pool, "FreeSlots.m_used", 4), size):
            end = field(slot, "Slot.m_end")
            if end & 4:
                self.unreleased += 1
            elif end & 1:
                job = Job(self.index_of(slot), self.library.name(field(slot, "Slot.m_name", 4)),
                          field(slot, "Slot.m_start"), end, field(slot, "Slot.m_traits", 4),
                          field(slot, "Slot.m_parent", 4))
                self.jobs[job.index] = job

    def job_for(self, handle: int) -> Optional[Job]:
        job = self.jobs.get(handle & 0xFFFFFFFF)
        return job if job is not None and job.end >> 32 == handle >> 32 else None

    def dependents(self, job: Job) -> Iterator[Job]:
        library = self.library
        number = (job.end & 0xFFFFFFFF) >> 6
        seen = set()
        while number != 0 and number not in seen:
            seen.add(number)
            block, place = divmod(number, library.layout["kEdgeBlockSize"])
            blocks = library.field(self.runtime, "Runtime.m_edges.m_table")
            edge = read(blocks + 8 * block) + place * library.layout["Edge"]
            if dependent := self.job_for(library.field(edge, "Edge.m_dependent")):
                yield dependent
            number = library.field(edge, "Edge.m_next", 4)

    def threads(self) -> Iterator[tuple[str, int]]:
        """The name and the Context of each."""
        first = self.library.field(self.runtime, "Runtime.m_contexts.m_data")
        for index in range(self.library.field(self.runtime, "Runtime.m_contextCount", 4)):
            context = first + index * self.library.layout["Context"]
            yield THREADS[self.library.field(context, "Context.m_role", 1)].format(index), context

    def jobs_on_stack(self, top: int) -> list[Job]:
        activations = self.library.chain(top, "Activation.m_below")
        slots = (self.library.field(each, "Activation.m_job") for each in activations)
        indices = dict.fromkeys(self.index_of(slot) for slot in slots if slot != 0)
        return [self.jobs[index] for index in indices if index in self.jobs]

    def reason(self, waiter: int) -> str:
        field = self.library.field
        if lock := field(waiter, "Waiter.m_lock"):
            holder = self.job_for(field(lock, "LockInfo.m_holder"))
            name = self.library.name(field(lock, "LockInfo.m_name", 4))
            return f"waits for the mutex {name}" + (f", held by {holder}" if holder else "")
        awaited = field(waiter, "Waiter.m_job")
        if awaited != 0 and field(waiter, "Waiter.m_runtimeId") != field(self.runtime, "Runtime.m_id"):
            return "waits for a job of another system"
        job = self.job_for(awaited)
        return f"waits for {job}" if job else "may go on"

    def parked(self) -> Iterator[ParkedStack]:
        library = self.library
        for name, context in self.threads():
            thread = library.field(context, "Context.m_thread")
            if thread == 0:
                continue
            found: dict[int, tuple[list[Job], str]] = {}
            if name == "the main thread":  # it is in no list while it pumps, or waits for another system
                found[thread + library.layout["HostThread.m_stacks.m_own"]] = [], "is in a call to a job system"
            for parked in library.chain(library.field(context, "Context.m_parked.m_newest"), "ParkedStack.m_older"):
                waiter = library.field(parked, "ParkedStack.m_waiter")
                jobs = self.jobs_on_stack(library.field(parked, "ParkedStack.m_top"))
                found[library.field(waiter, "Waiter.m_home.stack")] = jobs, self.reason(waiter)
            found.pop(library.field(thread, "HostThread.m_stacks.m_current"), None)
            for stack, (jobs, reason) in found.items():
                yield ParkedStack(name, jobs, reason, library.field(stack, "Stack.m_fiber"))

    def places(self) -> dict[int, str]:
        """Where each job that is on a stack stands. A loop may be on several."""
        stacks = [(f"parked on {each.thread}", each.jobs, ", " + each.reason) for each in self.parked()]
        for name, context in self.threads():
            top = self.library.field(context, "Context.m_calls.m_top")
            stacks.append((f"running on {name}", self.jobs_on_stack(top), ""))
        places: dict[int, Counter[str]] = {}
        for place, jobs, reason in stacks:
            for job in jobs:
                places.setdefault(job.index, Counter())[place + reason] += 1
                reason = f", beneath {job}"
        return {index: "; ".join(texts) for index, texts in places.items()}

    def states(self) -> Iterator[tuple[Job, str]]:
        needs: dict[int, list[Job]] = {}
        children: dict[int, list[Job]] = {}
        for job in self.jobs.values():
            for dependent in self.dependents(job):
                needs.setdefault(dependent.index, []).append(job)
            if job.traits & 1 << 9:
                children.setdefault(job.parent, []).append(job)
        places = self.places()
        for index, job in self.jobs.items():
            phase = job.start & 3
            if job.traits >> 6 & 3 == 2:
                yield job, f"a counter at {(job.start & 0xFFFFFFFF) >> 6}"
            elif index in places:
                yield job, places[index]
            elif phase == 1:
                yield job, f"needs {listed(needs[index])}" if index in needs else "about to be ready"
            elif phase == 2:
                yield job, READY[4 if job.traits >> 18 & 31 else job.traits & 3]
            else:
                yield job, f"waits for its children {listed(children[index])}" if index in children else "started"


def saved_registers(architecture: str, stack_pointer: int) -> dict[str, int]:
    """As chika_switch_stack will have restored them when it returns."""
    if "x86-64" in architecture:
        names, first, pointer, size = "r15 r14 r13 r12 rbx rbp rip".split(), 8, "rsp", 64
    else:
        names, first, pointer, size = [f"x{number}" for number in range(19, 30)] + ["pc"], 0, "sp", 176
    registers = {name: read(stack_pointer + first + 8 * place) for place, name in enumerate(names)}
    return {**registers, pointer: stack_pointer + size}


@dataclass
class FrameId:
    sp: Any
    pc: Any


class ParkedUnwinder(gdb.unwinder.Unwinder):
    """Gives a parked stack as the caller of the thread's newest frame, since a core file's registers cannot be set."""

    def __init__(self) -> None:
        super().__init__("chika::jobs")
        self.newest: Optional[tuple[int, int]] = None
        self.stack_pointer = 0

    def __call__(self, frame: Any) -> Any:
        if self.newest is None:
            return None
        sp, pc = frame.read_register("sp"), frame.read_register("pc")
        if (int(sp), int(pc)) != self.newest:
            return None
        caller = frame.create_unwind_info(FrameId(gdb.Value(self.stack_pointer).cast(sp.type), pc))
        for name, value in saved_registers(frame.architecture().name(), self.stack_pointer).items():
            caller.add_saved_register(name, gdb.Value(value.to_bytes(8, "little"), frame.read_register(name).type))
        return caller

    def backtrace(self, stack_pointer: int, arguments: str) -> str:
        level = gdb.selected_frame().level()
        frame = gdb.newest_frame()
        newest = int(frame.read_register("sp")), int(frame.read_register("pc"))
        while frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        first_parked = frame.level() + 1
        self.newest, self.stack_pointer = newest, stack_pointer
        try:
            gdb.invalidate_cached_frames()
            text = str(gdb.execute(f"backtrace -past-main on -past-entry on {arguments}", to_string=True))
        finally:
            self.newest = None
            gdb.invalidate_cached_frames()
            gdb.execute(f"select-frame level {level}")
        frames = [each for each in re.finditer(r"^#(\d+) .*", text, re.MULTILINE) if int(each[1]) >= first_parked]
        callers = [each for each in frames if not re.match(SCHEDULER_FRAME, each[0])] or frames
        return text[callers[0].start():] if callers else ""


UNWINDER = ParkedUnwinder()


class Chika(gdb.Command):
    """Commands for chika::jobs."""

    def __init__(self) -> None:
        super().__init__("chika", gdb.COMMAND_STACK, prefix=True)


class Jobs(gdb.Command):
    """List the unfinished jobs of every job system, with what each waits for."""

    def __init__(self) -> None:
        super().__init__("chika jobs", gdb.COMMAND_STACK)

    def invoke(self, _arguments: str, _from_tty: bool) -> None:
        for number, system in enumerate(Library().systems(), 1):
            print(f"Job system {number}: {len(system.jobs)} unfinished, {system.unreleased} ended but not released")
            for job, state in system.states():
                print(f"  {job}: {state}")


class Backtrace(gdb.Command):
    """Print the backtrace of every parked stack. It takes the arguments of `backtrace`, such as -full.
Jobs that are running are on their threads: see `thread apply all backtrace`."""

    def __init__(self) -> None:
        super().__init__("chika backtrace", gdb.COMMAND_STACK)

    def invoke(self, arguments: str, _from_tty: bool) -> None:
        # Several systems may have jobs on one stack.
        stacks: dict[int, ParkedStack] = {}
        for system in Library().systems():
            for stack in system.parked():
                known = stacks.get(stack.stack_pointer)
                if known is None or (not known.jobs and (stack.jobs or stack.reason.startswith("waits"))):
                    stacks[stack.stack_pointer] = stack
        if not stacks:
            print("No stack is parked.")
        for stack in stacks.values():
            who = f"{stack.jobs[0]}, on {stack.thread}," if stack.jobs else stack.thread.capitalize()
            print(f"{who} {stack.reason}:\n{UNWINDER.backtrace(stack.stack_pointer, arguments)}")


gdb.unwinder.register_unwinder(None, UNWINDER, replace=True)
Chika()
Jobs()
Backtrace()
