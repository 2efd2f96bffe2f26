package dev.tufa.bench.esper;

import com.espertech.esper.common.client.EventSender;
import com.espertech.esper.common.client.configuration.Configuration;
import com.espertech.esper.compiler.client.CompilerArguments;
import com.espertech.esper.compiler.client.EPCompilerProvider;
import com.espertech.esper.runtime.client.EPRuntime;
import com.espertech.esper.runtime.client.EPRuntimeProvider;
import dev.tufa.bench.joins.TimeJoin;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;

/** Esper's one-way joins. They wait for nothing, so they need both feeds in one order of time. */
public final class EsperJoins implements TimeJoin.Live {
  @Override
  public long run(TimeJoin join, Events events, Answer answer) throws Exception {
    Configuration configuration = Esper.configuration();
    configuration.getCommon().addEventType("A", Esper.Reading.class);
    configuration.getCommon().addEventType("B", Esper.Reading.class);
    String text =
        "select a.t, a.k from A as a unidirectional, "
            + (join == TimeJoin.ASOF
                ? "B#unique(k) as b where"
                : "B#ext_timed(t, 1001 msec) as b where b.t >= a.t - 1000 and")
            + " a.k = b.k and a.v - b.v > 35";
    var module =
        EPCompilerProvider.getCompiler().compile(text, new CompilerArguments(configuration));
    EPRuntime runtime = EPRuntimeProvider.getRuntime("bench", configuration);
    try {
      runtime
          .getDeploymentService()
          .deploy(module)
          .getStatements()[0]
          .setSubscriber(new Esper.Subscriber(answer));
      EventSender a = runtime.getEventService().getEventSender("A");
      EventSender b = runtime.getEventService().getEventSender("B");
      long began = System.nanoTime();
      for (int i = 0; i < events.count(); i++) {
        (TimeJoin.isOfB(events, i) ? b : a)
            .sendEvent(new Esper.Reading(events.time(i), events.key(i), events.value(i)));
      }
      return System.nanoTime() - began;
    } finally {
      runtime.destroy();
    }
  }
}
