package dev.tufa.server.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.html.HtmlEscapers;
import dev.tufa.formats.text.JsonRows;
import dev.tufa.server.chart.Assets;
import dev.tufa.server.chart.Trace;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A scan as one page of charts, which needs no other file and no network. */
public final class HtmlReport {
  private static final int MAX_CHARTS = 60;
  private static final int INCIDENTS_PER_CHART = 8;

  /** Shared among the charts. It keeps the page under about 20 MB. */
  private static final int RUNS = 100_000;

  private static final int MOST_RUNS_PER_CHART = 30_000;

  private HtmlReport() {}

  public static String of(Scan scan) throws IOException {
    List<Series> chosen =
        scan.series().stream()
            .sorted(Comparator.comparingDouble(Series::worstScore).reversed())
            .limit(MAX_CHARTS)
            .toList();
    StringBuilder charts = new StringBuilder();
    int runs = Math.min(MOST_RUNS_PER_CHART, RUNS / Math.max(1, chosen.size()));
    for (Map.Entry<Series, Trace> chart : scan.trace(chosen, runs / 2 * 2).entrySet()) {
      charts.append(section(scan, chart.getKey(), chart.getValue()));
    }
    List<String> summary = new ArrayList<>(scan.summary());
    summary.add("Incidents: " + scan.incidents().size() + ".");
    if (chosen.size() < scan.series().size()) {
      summary.add("The " + MAX_CHARTS + " series with the highest scores are drawn.");
    }
    return """
        <!doctype html>
        <html lang="en">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <link rel="icon" href="data:,">
        <title>%1$s: Tufa scan</title>
        <style>%2$s%3$s</style>
        <main>
        <h1>%1$s</h1>
        <p class="note">%4$s Drag over a chart to zoom, and double-click to go back.</p>
        %5$s
        <section><h2>Watch for these live</h2><pre>%6$s</pre></section>
        </main>
        <script>/* uPlot. %7$s */%8$s</script>
        <script type="module">%9$s
        drawEmbeddedCharts();
        </script>
        </html>
        """
        .formatted(
            escape(String.valueOf(scan.request.file().getFileName())),
            Assets.get("uplot.css"),
            Assets.get("style.css"),
            escape(String.join(" ", summary)),
            charts,
            escape(WatchScript.of(scan)),
            Assets.get("uplot.txt"),
            Assets.get("uplot.js"),
            Assets.get("chart.js"));
  }

  private static String section(Scan scan, Series series, Trace trace) throws IOException {
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    Exchange.writeJsonLine(JsonRows.generator(data), trace::write);
    String key = series.key.stream().map(String::valueOf).collect(joining(", "));
    int count = series.incidents.size();
    return """
        <section><header><h2>%s</h2><span class="note">%s</span></header>
        <div class="chart" data-timed="%s" data-trace="%s"></div>%s</section>
        """
        .formatted(
            escape((key.isEmpty() ? "" : key + ": ") + scan.schema.column(series.column).name()),
            "Incidents: "
                + count
                + (count > INCIDENTS_PER_CHART ? ", of which the worst are listed" : ""),
            scan.roles.time() >= 0,
            escape(data.toString(StandardCharsets.UTF_8)),
            count == 0 ? "" : table(new IncidentTable(scan, false), series.incidents));
  }

  private static String table(IncidentTable table, List<Incident> incidents) {
    Schema columns = table.columns();
    Batch rows = table.rows(incidents, INCIDENTS_PER_CHART);
    StringBuilder html = new StringBuilder("<table>");
    for (int row = -1; row < rows.size(); row++) {
      html.append("<tr>");
      for (int i = 0; i < columns.size(); i++) {
        DataType type = columns.type(i);
        String text =
            row < 0
                ? columns.column(i).name()
                : Values.format(type, requireNonNull(rows.column(i).get(row)));
        html.append(
            "<%1$s class=\"%2$s\">%3$s</%1$s>"
                .formatted(row < 0 ? "th" : "td", type.isNumeric() ? "number" : "", escape(text)));
      }
    }
    return html + "</table>";
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }
}
