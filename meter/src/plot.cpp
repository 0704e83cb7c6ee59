#include <hitchless/meter.hpp>

#include <algorithm>
#include <cmath>

#include "text.hpp"

namespace hitchless {
namespace {

constexpr double width = 860;
constexpr double left = 70;
constexpr double right = width - 20;
constexpr double heading = 44;
constexpr double panel = 140;
constexpr double plot_height = 96;
constexpr double lowest_ms = 0.01;

struct Scale {
  double bottom = 0;
  double decades = 0;

  [[nodiscard]] double y(double ms) const {
    return bottom - (std::log10(std::max(ms, lowest_ms) / lowest_ms) / decades * plot_height);
  }
};

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '<' || letter == '>' || letter == '&') {
      escaped += "&#" + std::to_string(int{letter}) + ';';
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return escaped;
}

void rule(std::ostream& out, double y, std::string_view style) {
  out << "<path d='M" << left << ' ' << y << 'H' << right << "' " << style << "/>\n";
}

void print_panel(std::ostream& out, const HitchReport& run, const Scale& scale) {
  out << std::setprecision(2) << "<text x='" << left << "' y='" << scale.bottom - plot_height - 8
      << "'><tspan font-weight='bold'>" << xml_text(run.name) << "</tspan>: p99 " << run.p99
      << " ms, worst " << run.worst << " ms, " << run.missed_frames << " missed, in "
      << run.frames.size() << " frames</text>\n";
  for (int decade = 0; decade <= static_cast<int>(scale.decades); ++decade) {
    const double ms = lowest_ms * std::pow(10, decade);
    rule(out, scale.y(ms), "stroke='#e2e2e2'");
    out << "<text x='" << left - 6 << "' y='" << scale.y(ms) + 4
        << "' text-anchor='end' font-size='11' fill='#555'>"
        << std::setprecision(std::max(2 - decade, 0)) << ms << std::setprecision(2)
        << " ms</text>\n";
  }
  const double pitch =
      (right - left) / static_cast<double>(std::max<std::size_t>(run.frames.size(), 1));
  out << "<path stroke='#1f6fb2' stroke-width='" << std::clamp(pitch * 0.8, 1.0, 8.0) << "' d='";
  double x = left + (pitch / 2);
  for (const HitchReport::Frame& frame : run.frames) {
    if (frame.saving > 0) out << 'M' << x << ' ' << scale.bottom << 'V' << scale.y(frame.saving);
    x += pitch;
  }
  out << "'/>\n";
  rule(out, scale.y(1000 / run.fps), "stroke='#c8372d' stroke-dasharray='5 3'");
}

}  // namespace

std::string hitch_plot(std::span<const HitchReport> runs, std::string_view subject) {
  std::ostringstream out = detail::plain_stream();
  double highest = 1;
  for (const HitchReport& run : runs) highest = std::max({highest, run.worst, 1000 / run.fps});
  const double height = heading + (panel * static_cast<double>(runs.size()));

  out << std::setprecision(0) << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width
      << "' height='" << height << "' viewBox='0 0 " << width << ' ' << height
      << "' font-family='sans-serif' font-size='13'>\n"
      << "<rect width='100%' height='100%' fill='white'/>\n<text x='" << left
      << "' y='24' font-size='15'>Time that saving adds to each frame";
  if (!subject.empty()) out << ", " << xml_text(subject);
  out << ". Dashed: a whole frame.</text>\n";
  Scale scale{heading + plot_height + 28, std::ceil(std::log10(highest / lowest_ms))};
  for (const HitchReport& run : runs) {
    print_panel(out, run, scale);
    scale.bottom += panel;
  }
  out << "</svg>\n";
  return out.str();
}

}  // namespace hitchless
