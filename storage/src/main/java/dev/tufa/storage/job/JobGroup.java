package dev.tufa.storage.job;

import static java.util.Objects.requireNonNull;

import dev.tufa.storage.log.LogPosition;
import dev.tufa.streaming.error.TufaException;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Jobs on one source whose work one leading job does in a single pipeline. Each member keeps its
 * own output log and status.
 *
 * <p>A member that the leader's snapshot does not cover runs alone, as any job does, until both
 * stand at the same point; then the leader takes over its state. So a new member's backtest holds
 * nobody up. Locks are taken member first. Thread-safe.
 */
public final class JobGroup<P extends SharedPipeline<P>> {
  /** Among the facts of every snapshot; the others are the members that it covers. */
  private static final String HAS_RUN = "group";

  private enum Standing {
    /** Until the leader has restored itself. */
    WAITING,
    LED,
    ALONE,
    OUT
  }

  private final Job leader;
  private final Function<IntList, P> maker;
  private final Map<Integer, Member> members = new ConcurrentSkipListMap<>();
  private final Leading leading = new Leading();

  /** {@code maker} gives a new pipeline for some members, and must take no lock. */
  public JobGroup(Job leader, Function<IntList, P> maker) {
    this.leader = leader;
    this.maker = maker;
    leader.setRole(leading);
  }

  /** Starts the leader. The members added before this go on from its snapshot. */
  public void start(JobOptions options) {
    leader.start(leading, options);
  }

  /**
   * Starts a member's job.
   *
   * @param fingerprint text that differs whenever the member's definition does
   */
  public void add(int number, Job job, String fingerprint, JobOptions options) {
    job.configure(options);
    Member member = new Member(number, job, fingerprint);
    job.setRole(member);
    leader.locked(
        () -> {
          members.put(number, member);
          if (leader.hasBegun()) {
            member.goAlone();
          }
        });
  }

  /** The leader's part. All of it runs under the leader's lock. */
  private final class Leading implements Role, PipelineFactory {
    @Nullable P pipeline;
    @Nullable Fanout fanout;
    @Nullable Run run;
    List<Member> covered = List.of();

    @Override
    public JobPlan create(Map<String, String> facts) {
      boolean fromOrigin = facts.isEmpty();
      covered =
          members.values().stream()
              .filter(member -> member.leader() != null)
              .filter(member -> fromOrigin || member.fingerprint.equals(facts.get(member.fact())))
              .toList();
      facts.keySet().removeIf(fact -> !fact.equals(Vitals.FACT));
      facts.put(HAS_RUN, "");
      pipeline = maker.apply(IntArrayList.toList(covered.stream().mapToInt(each -> each.number)));
      return pipeline.plan();
    }

    @Override
    public void begin(Run begun) {
      run = begun;
      fanout = new Fanout(requireNonNull(pipeline), this::failed);
      begun.fanout = fanout;
      covered.forEach(this::lead);
      for (Member member : members.values()) {
        if (member.leader() != null && !begun.facts.containsKey(member.fact())) {
          member.goAlone();
        }
      }
    }

    void lead(Member member) {
      requireNonNull(fanout).add(member.number, member.job.output());
      requireNonNull(run).facts.put(member.fact(), member.fingerprint);
      member.standing = Standing.LED;
      member.job.snapshots().forget();
    }

    void release(Member member) {
      requireNonNull(fanout).remove(member.number);
      requireNonNull(run).facts.remove(member.fact());
    }

    private void failed(int number, LogPosition before, TufaException failure) {
      Member member = requireNonNull(members.get(number));
      release(member);
      member.job.snapshots().holdUnlessHeld(before);
      member.job.setReached(before);
      member.job.stop(JobFailure.lasting(failure));
      member.standing = Standing.OUT;
    }
  }

  /** A member's part. */
  private final class Member implements Role, PipelineFactory {
    final int number;
    final Job job;
    final String fingerprint;
    volatile Standing standing = Standing.WAITING;
    private @Nullable P alone;

    Member(int number, Job job, String fingerprint) {
      this.number = number;
      this.job = job;
      this.fingerprint = fingerprint;
    }

    String fact() {
      return Integer.toString(number);
    }

    void goAlone() {
      job.snapshots().holdUnlessHeld(job.wiring.origin());
      job.start(this, job.options());
      standing = Standing.ALONE;
      job.wake();
    }

    @Override
    public JobPlan create(Map<String, String> facts) {
      alone = maker.apply(IntList.of(number));
      return alone.plan();
    }

    @Override
    public void begin(Run run) {
      run.fanout =
          new Fanout(
              requireNonNull(alone),
              (member, before, failure) -> {
                throw failure;
              });
      run.fanout.add(number, job.output());
    }

    @Override
    public void caughtUp(Run run) {
      leader.locked(
          () -> {
            if (leader.turnReaches(run.position())) {
              requireNonNull(leading.pipeline).absorb(number, requireNonNull(alone));
              alone = null;
              leading.lead(this);
              job.retire();
              requireNonNull(leading.run).requestTick();
            }
          });
    }

    @Override
    public @Nullable Job leader() {
      return standing == Standing.WAITING || standing == Standing.LED ? leader : null;
    }

    @Override
    public Job problemSource() {
      return leader;
    }

    @Override
    public void leave() {
      leader.locked(
          () -> {
            if (standing == Standing.LED) {
              leading.release(this);
              job.setReached(leader.reached());
            }
            standing = Standing.OUT;
            members.remove(number, this);
          });
    }

    @Override
    public void resume() {
      if (standing == Standing.OUT) {
        members.put(number, this);
        job.setReached(null);
        goAlone();
      }
    }
  }
}
