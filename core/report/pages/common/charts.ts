import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import { themeColour } from "./dom.ts";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.locale = "en";
Chart.defaults.color = themeColour("faint");
Chart.defaults.borderColor = themeColour("rule");
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.interaction.mode = "index";
Chart.defaults.interaction.intersect = false;
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 10, boxHeight: 10 });
Chart.defaults.plugins.legend.align = "end";

export { Chart };
