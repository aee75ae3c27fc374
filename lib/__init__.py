"""The study: data sets, episodes, baselines, B4DS, runs and reports. The methods to deploy are in `conceptlink`."""
